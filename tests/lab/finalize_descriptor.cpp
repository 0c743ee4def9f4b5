// Finalizes one backend descriptor, at which cuDNN 9 loads its engines and checks their release. It needs no GPU.
#include <cstdio>

extern "C" int cudnnBackendCreateDescriptor(int type, void** descriptor);
extern "C" int cudnnBackendSetAttribute(void* descriptor, int name, int type, long count, const void* values);
extern "C" int cudnnBackendFinalize(void* descriptor);
extern "C" const char* cudnnGetErrorString(int status);

int main() {
  const int zero = 0;  // The pointwise descriptor, an addition, and float.
  void* addition = nullptr;
  cudnnBackendCreateDescriptor(zero, &addition);
  cudnnBackendSetAttribute(addition, /*mode*/ 0, /*a pointwise mode*/ 14, 1, &zero);
  cudnnBackendSetAttribute(addition, /*precision*/ 1, /*a data type*/ 1, 1, &zero);
  const int status = cudnnBackendFinalize(addition);
  if (status != 0) std::fprintf(stderr, "cuDNN error: %s\n", cudnnGetErrorString(status));
  return status != 0 ? 1 : 0;
}
