// A real GPU as a Device: one stream, and a CUDA graph for each program.

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <stdexcept>

#include "kernels/cuda/plan.h"

namespace wattsplit {
namespace cuda {

const void* any_kernel();

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(fmt::format("CUDA: {}", cudaGetErrorString(status)));
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

/// Selects GPU `index`, or throws with the reason why it cannot be used.
cudaDeviceProp properties_of(int index) {
  if (driver_version() == 0) throw std::runtime_error("no NVIDIA driver is installed");
  const cudaError_t status = cudaSetDevice(index);
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error(
        fmt::format("its driver is for CUDA {}, but this program was built with CUDA {}; update the driver, or build "
                    "with an older toolkit",
                    version_text(driver_version()), version_text(CUDART_VERSION)));
  }
  check(status);
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index));
  return properties;
}

GpuTraits traits_of(const cudaDeviceProp& properties) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, any_kernel()));  // Fails if the build has no code for this GPU.
  return {properties.multiProcessorCount, compiled.ptxVersion, static_cast<int>(properties.sharedMemPerBlockOptin)};
}

void add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to, bool overlapping) {
  cudaGraphEdgeData edge{};
  if (overlapping) {
    edge.from_port = cudaGraphKernelNodePortProgrammatic;
    edge.type = cudaGraphDependencyTypeProgrammatic;
  }
#if CUDART_VERSION >= 13000
  check(cudaGraphAddDependencies(graph, &from, &to, &edge, 1));
#else
  check(cudaGraphAddDependencies_v2(graph, &from, &to, &edge, 1));
#endif
}

class Gpu : public PlannedDevice {
 public:
  Gpu(int index, const cudaDeviceProp& properties, Planner planner)
      : PlannedDevice(traits_of(properties), planner), index_(index), name_(properties.name) {
    check(cudaDeviceGetStreamPriorityRange(&low_priority_, &high_priority_));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_ = {stream, cudaStreamDestroy};
    // What one training frees stays in the pool for the next.
    cudaMemPool_t pool = nullptr;
    uint64_t kept_bytes = uint64_t{1} << 30;
    check(cudaDeviceGetDefaultMemPool(&pool, index));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
  }

  std::string description() const override { return fmt::format("cuda ({})", name_); }

  // cudaFree would wait for every other training on the GPU.
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    select();
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, stream_.get()));
    return {memory, [stream = stream_](void* data) { cudaFreeAsync(data, stream.get()); }};
  }

  std::shared_ptr<void> allocate_staging(std::size_t bytes) override {
    select();
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes));
    return {memory, cudaFreeHost};
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    select();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()));
    synchronize();
  }

  void synchronize() override { check(cudaStreamSynchronize(stream_.get())); }

  // The graph is built node by node. Unlike stream capture, that puts no limits on what other threads do meanwhile.
  Program replay(std::vector<Launch> launches) override {
    select();
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0));
    const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);
    std::vector<cudaGraphNode_t> nodes;
    for (const Launch& launch : launches) {
      cudaGraphNode_t node = nodes.emplace_back(add_node(graph, launch));
      for (const int end : launch.joins) add_edge(graph, nodes[end], node, false);
      if (launch.previous < 0) continue;
      const bool same_chain = launch.aside == launches[launch.previous].aside && launch.joins.empty();
      add_edge(graph, nodes[launch.previous], node,
               gpu().generation >= 90 && same_chain);  // See await_inputs().
    }
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUseNodePriority));
    return [this, owner = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
      select();
      check(cudaGraphLaunch(owner.get(), stream_.get()));
    };
  }

 private:
  void select() const { check(cudaSetDevice(index_)); }

  cudaGraphNode_t add_node(cudaGraph_t graph, const Launch& launch) const {
    check(cudaFuncSetAttribute(launch.function, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu().shared_bytes));
    // Two kernels share a multiprocessor only if they agree on how much of its cache is shared memory.
    check(cudaFuncSetAttribute(launch.function, cudaFuncAttributePreferredSharedMemoryCarveout,
                               cudaSharedmemCarveoutMaxShared));
    void* argument = const_cast<std::byte*>(launch.argument.data());
    const cudaKernelNodeParams parameters{.func = const_cast<void*>(launch.function),
                                          .gridDim = dim3(launch.grid.x, launch.grid.y, launch.grid.z),
                                          .blockDim = dim3(launch.threads),
                                          .sharedMemBytes = static_cast<unsigned>(launch.shared_bytes),
                                          .kernelParams = &argument};
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
    if (launch.grid.cluster > 1) {
      cudaKernelNodeAttrValue cluster{};
      cluster.clusterDim = {static_cast<unsigned>(launch.grid.cluster), 1, 1};
      check(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeClusterDimension, &cluster));
    }
    cudaKernelNodeAttrValue urgency{};
    urgency.priority = launch.aside ? low_priority_ : high_priority_;
    check(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &urgency));
    return node;
  }

  int index_;
  std::string name_;
  int low_priority_ = 0;
  int high_priority_ = 0;
  std::shared_ptr<CUstream_st> stream_;
};

}  // namespace

std::unique_ptr<PlannedDevice> open_device(int index, Planner planner) {
  return std::make_unique<Gpu>(index, properties_of(index), planner);
}

}  // namespace cuda

std::unique_ptr<Device> open_unchecked_cuda(int index) { return cuda::open_device(index, cuda::plan_as_shipped); }

int count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  return status != cudaErrorNoDevice && cuda::driver_version() > 0 ? 1 : 0;
}

}  // namespace wattsplit
