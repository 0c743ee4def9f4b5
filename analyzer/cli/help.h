#pragma once

#include <boost/program_options/options_description.hpp>
#include <string>
#include <vector>

namespace checkfail {

const std::vector<std::string>& subcommands();

// Every flag of every subcommand, for parsing.
boost::program_options::options_description all_flags();

// The help of a subcommand; for any other word, that of `checkfail` itself. No line is over 80 columns.
std::string help_text(const std::string& subcommand);

}  // namespace checkfail
