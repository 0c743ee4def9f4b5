// A program that is linked against cuDNN 7, and so starts only on a node that has it.

#include <cstddef>

extern "C" std::size_t cudnnGetVersion();  // NOLINT(readability-identifier-naming)

int main() {
  return cudnnGetVersion() > 0 ? 0 : 1;
}
