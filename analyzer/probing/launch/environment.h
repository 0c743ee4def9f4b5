#pragma once

#include <optional>
#include <string>

#include "model/job.h"
#include "model/probe.h"

namespace checkfail {

// Empty if it is not set.
std::string environment_variable(const char* name);

bool is_executable(const std::string& path);

// Empty if the program is in none of the folders, which are separated by colons, or not on PATH.
std::string find_in(const std::string& folders, const std::string& name);
std::string find_on_path(const std::string& name);

// The environment to test: that of the given interpreter or program, or else the active venv or conda
// environment, or else PATH's Python. Throws Error if what is given cannot be run.
Environment find_environment(const std::string& python, const std::string& program);

// The environment of a process on this machine.
Environment environment_of(const Process& process);

// The process that this command word would start. Nothing for a script, or a word that is not found.
std::optional<Process> process_to_be(const std::string& word);

}  // namespace checkfail
