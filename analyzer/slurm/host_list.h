#pragma once

#include <string>
#include <string_view>
#include <vector>

// Lists of hosts as Slurm and pdsh write them: "gpu[01-04,07],login".

namespace checkfail {

// Whether it is a plain name, which no shell or option parser treats specially.
bool is_host_name(std::string_view name);

// Whether both name the same host. A domain suffix is ignored if only one of them has it.
bool is_same_host(std::string_view a, std::string_view b);

// Returns the hosts in order, without duplicates. Throws Error if the list is malformed or too long, or if a name fails
// is_host_name().
std::vector<std::string> expand_hosts(std::string_view list);

std::string compress_hosts(const std::vector<std::string>& names);

}  // namespace checkfail
