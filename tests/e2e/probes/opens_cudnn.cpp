// Opens cuDNN the way TensorFlow did before 1.0: a failed dlopen is only logged, and the null handle then makes dlsym
// search the program itself. Prints the file that it got.

#include <dlfcn.h>
#include <glog/logging.h>

#include <cstdio>
#include <cstdlib>

int main(int, char** argv) {
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  const char* soname = "libcudnn.so.7";
  void* handle = dlopen(soname, RTLD_LAZY);
  if (handle == nullptr) {
    const char* path = std::getenv("LD_LIBRARY_PATH");
    LOG(INFO) << "Couldn't open CUDA library " << soname << ". LD_LIBRARY_PATH: " << (path != nullptr ? path : "");
  }
  void* create = dlsym(handle, "cudnnCreate");
  CHECK(create != nullptr) << "could not find cudnnCreate in cudnn DSO; dlerror: " << dlerror();
  Dl_info info{};
  dladdr(create, &info);
  std::puts(info.dli_fname);
}
