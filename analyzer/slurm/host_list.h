#pragma once

#include <string>
#include <string_view>
#include <vector>

// Lists of hosts as Slurm and pdsh write them: "gpu[01-04,07],login".

namespace checkfail {

// Whether it is a plain name, which no shell or option parser takes for anything else.
bool is_host_name(std::string_view name);

// Whether both name one host. A domain on one side only makes no difference.
bool is_same_host(std::string_view a, std::string_view b);

// In order, each once. Throws Error for a list that is malformed or absurdly long, or holds a name that is not plain.
std::vector<std::string> expand_hosts(std::string_view list);

std::string compress_hosts(const std::vector<std::string>& names);

}  // namespace checkfail
