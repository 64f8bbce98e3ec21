// The matrix product on sm_90a's wgmma. The weights take its 64 rows and x its columns. It reads fp8 as it is.
#pragma once

#include "../ptx/warpgroup.cuh"

namespace gemm::wgmma {

constexpr int kWideRows = 64;
constexpr int kStepBytes = 32;

#define GEMM_WGMMA(columns, operands, ...)                                                                  \
  if constexpr (kFp8) {                                                                                     \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k32.f32.e4m3.e4m3 " operands ", 1, 1;"       \
                 : __VA_ARGS__                                                                              \
                 : "l"(weights), "l"(x), "n"(int{kAdd}));                                                   \
  } else {                                                                                                  \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.bf16.bf16 " operands ", 1, 1, 0, 0;" \
                 : __VA_ARGS__                                                                              \
                 : "l"(weights), "l"(x), "n"(int{kAdd}));                                                   \
  }

/** Starts one step of 64 rows of weights times kGroups × 8 rows of x. Without kAdd, the product replaces `d`. */
template <bool kFp8, bool kAdd, int kGroups>
__device__ __forceinline__ void start_step(float (&d)[kGroups][4], uint64_t weights, uint64_t x) {
  if constexpr (kGroups == 2) {
    GEMM_WGMMA(16, "{%0, %1, %2, %3, %4, %5, %6, %7}, %8, %9, %10", WGMMA_SUMS_1(0), WGMMA_SUMS_1(1))
  } else if constexpr (kGroups == 4) {
    GEMM_WGMMA(32, "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, %16, %17, %18",
               WGMMA_SUMS_4(0))
  } else {
    static_assert(kGroups == 8);
    GEMM_WGMMA(64,
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "
               "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, %34",
               WGMMA_SUMS_4(0), WGMMA_SUMS_4(4))
  }
}

#undef GEMM_WGMMA

/** d = weights · xᵀ, over 128 swizzled bytes of each row in shared memory. */
template <bool kFp8, int kGroups>
__device__ __forceinline__ void multiply(float (&d)[kGroups][4], const void* weights, const void* x) {
  const uint64_t a = ptx::describe(weights), b = ptx::describe(x);
  ptx::begin_products(d);
  start_step<kFp8, false>(d, a, b);
#pragma unroll
  for (int byte = kStepBytes; byte < 128; byte += kStepBytes) start_step<kFp8, true>(d, a + byte / 16, b + byte / 16);
  ptx::finish_products(d);
}

}  // namespace gemm::wgmma
