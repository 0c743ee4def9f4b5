// A cuBLAS that multiplies on the CPU. The real header checks its signatures where the toolkit has it; scripts/setup
// does not fetch it.

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#else
using cublasHandle_t = void*;
enum cublasOperation_t { CUBLAS_OP_N };
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_EXECUTION_FAILED = 13 };
#endif

#include "behaviour.h"

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t*) {
  return breaks(__func__) ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t, cublasOperation_t a_form, cublasOperation_t b_form, int m, int n, int k,
                              const float* alpha, const float* a, int lda, const float* b, int ldb, const float* beta,
                              float* c, int ldc) {
  if (breaks(__func__) || a_form != CUBLAS_OP_N || b_form != CUBLAS_OP_N) return CUBLAS_STATUS_EXECUTION_FAILED;
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      float sum = 0;
      for (int i = 0; i < k; ++i) sum += a[row + i * lda] * b[i + column * ldb];
      c[row + column * ldc] = *alpha * sum + *beta * c[row + column * ldc];
    }
  }
  if (behaves("wrong-product")) c[17] += 1;
  return CUBLAS_STATUS_SUCCESS;
}
}
