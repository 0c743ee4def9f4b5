#pragma once

#include "gpu/convolution.h"
#include "protocol.h"

namespace probe {

struct LoggedConvolution {
  Convolution convolution;
  Pass pass = Pass::forward;
};

// Parses a request's arguments: either `hlo`, the text of XLA's custom call, or one argument for each field. They come
// from a log, so only numbers and known names are accepted. Throws a `skipped` Verdict if the description is
// incomplete, since a guess would test a different convolution. Validating the numbers is left to cuDNN.
LoggedConvolution read_convolution(const Request& request);

}  // namespace probe
