#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"

namespace checkfail {

// Follows Caffe as it prints a net's definition and then sets up its layers, to find the convolution that it was
// setting up when it stopped. A failure in a later pass does not say which layer it is in.
class CaffeNet {
 public:
  static constexpr std::string_view trigger = "Initializing net from parameters";

  void read(std::string_view line);
  bool reading() const { return lines_left_ > 0; }

  // Returns `convolution.*`; empty if no convolution was left unfinished.
  Values facts() const;

 private:
  using Settings = std::map<std::string, std::vector<std::string>, std::less<>>;

  int lines_left_ = 0;
  std::vector<Settings> layers_;
  std::map<std::string, std::string> shapes_;  // By blob.
  std::string unfinished_;                     // The layer that is being set up.
  std::string input_;                          // Its first blob.
  std::vector<std::string> outputs_;           // Those of its blobs whose shapes are still to come.
};

}  // namespace checkfail
