#pragma once

#include <optional>
#include <string>

#include "model/job.h"
#include "model/probe.h"

namespace checkfail {

// Returns the value; empty if it is not set.
std::string environment_variable(const char* name);

bool is_executable(const std::string& path);

// Return the program's path in the colon-separated `folders`, or on PATH; empty if it is not found.
std::string find_in(const std::string& folders, const std::string& name);
std::string find_on_path(const std::string& name);

// Returns the environment to test: that of the specified interpreter or program, or else the active venv or conda
// environment, or else the Python on PATH. Throws Error if a specified file is not executable.
Environment find_environment(const std::string& python, const std::string& program);

// Returns the environment of a process on this machine.
Environment environment_of(const Process& process);

// Returns the process that this command name would start; nullopt for a script, or a command that is not found.
std::optional<Process> process_to_be(const std::string& word);

}  // namespace checkfail
