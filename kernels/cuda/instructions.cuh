#pragma once

// All that our kernels need of a GPU besides CUDA's own built-ins. ../fibers/builtins.h has the same for the host.

#include <cstdint>

namespace wattsplit::cuda {

/// The block's shared memory, of the size given at the launch.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ float4 memory[];
  return reinterpret_cast<T*>(memory);
}

/// From Hopper on, a kernel starts while the one before it still runs, which hides the launch's latency. So every
/// kernel calls this before it touches what that one may write. It also lets the next one start in turn, unless this
/// kernel fills only part of the GPU for long: the next one's blocks would all crowd onto the rest.
__device__ inline void await_inputs([[maybe_unused]] bool start_next = true) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (start_next) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Tells the compiler what it cannot know of a pointer that comes from a table.
template <class T>
__device__ T* in_global_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// Hides how a pointer into global memory was made. To save its two registers, the compiler would otherwise make it
/// again at each use inside a loop, with a dozen instructions of 64-bit arithmetic.
template <class T>
__device__ T* held(T* pointer) {
  asm volatile("" : "+l"(pointer));
  return in_global_memory(pointer);
}

/// 1 / (1 + 2^x) in two special-function instructions, to about 2e-7.
__device__ inline float logistic_base2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  x += 1;
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

/// Counts 0, 1, … `last`, 0, … across blocks. Whoever draws a ticket sees all that was written before the earlier ones
/// were drawn.
__device__ inline unsigned draw_ticket(unsigned* counter, unsigned last) {
  unsigned ticket = 0;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(ticket) : "l"(counter), "r"(last) : "memory");
  return ticket;
}

__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Starts copying 1 or 4 floats from global to shared memory, or zeros if they do not `exist`. The copy takes no
/// register, so a thread can have any number in flight. Turing lacks the instruction, and copies at once.
template <int Count>
__device__ void start_copy(float* to, const float* from, bool exist) {
#if __CUDA_ARCH__ >= 800
  if constexpr (Count == 4) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                 "r"(exist ? 16 : 0));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared_address(to)), "l"(from),
                 "r"(exist ? 4 : 0));
  }
#else
  if constexpr (Count == 4) {
    *reinterpret_cast<float4*>(to) = exist ? *reinterpret_cast<const float4*>(in_global_memory(from)) : float4{};
  } else {
    *to = exist ? *in_global_memory(from) : 0;
  }
#endif
}

/// Makes a batch of the copies that this thread has started since the last call.
__device__ inline void close_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most `Open` of this thread's batches are unfinished.
template <int Open>
__device__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Open) : "memory");
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr bool kHasTensorCores = false;
#else
constexpr bool kHasTensorCores = true;
#endif

/// Two floats, each rounded to bfloat16, in one register.
__device__ inline uint32_t pack_bfloat16(float low, float high) {
  uint32_t pair = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// A whole warp adds the product of A, with 16 rows, and B, with 8 columns, to C. warp_product.cuh says which lane holds
// which elements.

/// The depth is 8. The low 13 bits of each operand are ignored.
__device__ inline void mma_tf32(float (&c)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

/// The depth is 16, with two to a register.
__device__ inline void mma_bfloat16(float (&c)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

/// The depth is 8, with two to a register.
__device__ inline void mma_bfloat16(float (&c)[4], const uint32_t (&a)[2], const uint32_t (&b)[1]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(b[0]));
}

// A cluster's blocks, from Hopper on.

/// Stores to the same place in the shared memory of the cluster's `block`-th.
__device__ inline void store_in_block([[maybe_unused]] int block, [[maybe_unused]] float* place,
                                      [[maybe_unused]] float value) {
#if __CUDA_ARCH__ >= 900
  uint32_t address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(place)), "r"(block));
  asm volatile("st.shared::cluster.f32 [%0], %1;" ::"r"(address), "f"(value) : "memory");
#endif
}

/// The two halves of a barrier for all the cluster's threads. A thread may do other work between them.
__device__ inline void arrive_in_cluster() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
#endif
}

__device__ inline void await_cluster() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
#endif
}

}  // namespace wattsplit::cuda
