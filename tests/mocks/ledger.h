#pragma once

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "behaviour.h"

// With MOCK_LEDGER=FOLDER, processes see each other's GPU memory: each keeps its bytes in a file named by its pid.

inline void record_memory(std::size_t bytes) {
  if (const std::string folder = setting("MOCK_LEDGER"); !folder.empty())
    std::ofstream(folder + "/" + std::to_string(getpid())) << bytes;
}

inline std::map<unsigned, std::size_t> recorded_memory() {
  std::map<unsigned, std::size_t> held;
  std::error_code no_ledger;
  for (const auto& file : std::filesystem::directory_iterator(setting("MOCK_LEDGER"), no_ledger)) {
    const int pid = std::stoi(file.path().filename());
    if (kill(pid, 0) == 0) std::ifstream(file.path()) >> held[static_cast<unsigned>(pid)];
  }
  return held;
}

inline std::size_t recorded_total() {
  std::size_t total = 0;
  for (const auto& [pid, bytes] : recorded_memory()) total += bytes;
  return total;
}
