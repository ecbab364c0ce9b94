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

class Gpu : public Device {
 public:
  Gpu(int index, Planner planner) : index_(index), planner_(planner) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
      throw std::runtime_error("no NVIDIA driver is installed");
    select();
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, any_kernel()));  // Fails if the build has no code for this GPU.
    overlap_launches_ = compiled.ptxVersion >= 90;
    check(cudaGetDeviceProperties(&properties_, index));
    check(cudaDeviceGetStreamPriorityRange(&low_priority_, &high_priority_));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_ = {stream, cudaStreamDestroy};
  }

  std::string description() const override { return fmt::format("cuda ({})", properties_.name); }

  bool defers() const override { return true; }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    select();
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return {memory, cudaFree};
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    select();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()));
    synchronize();
  }

  void synchronize() override { check(cudaStreamSynchronize(stream_.get())); }

  // The graph is built node by node. Unlike stream capture, that puts no limits on what other threads do meanwhile.
  Program compile(std::vector<Kernel> kernels) override {
    select();
    const auto plan = std::make_shared<Plan>(*this, properties_.multiProcessorCount, kernels, planner_);
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0));
    const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);
    std::vector<cudaGraphNode_t> nodes;
    for (const Launch& launch : plan->launches()) {
      cudaGraphNode_t node = nodes.emplace_back(add_node(graph, launch));
      for (const int end : launch.joins) check(cudaGraphAddDependencies(graph, &nodes[end], &node, nullptr, 1));
      if (launch.previous < 0) continue;
      cudaGraphEdgeData edge{};
      if (overlap_launches_ && !launch.aside && launch.joins.empty()) {  // See await_inputs().
        edge.from_port = cudaGraphKernelNodePortProgrammatic;
        edge.type = cudaGraphDependencyTypeProgrammatic;
      }
      check(cudaGraphAddDependencies(graph, &nodes[launch.previous], &node, &edge, 1));
    }
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUseNodePriority));
    return [this, plan, owner = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
      select();
      check(cudaGraphLaunch(owner.get(), stream_.get()));
    };
  }

 private:
  void select() const { check(cudaSetDevice(index_)); }

  cudaGraphNode_t add_node(cudaGraph_t graph, const Launch& launch) const {
    if (static_cast<std::size_t>(launch.shared_bytes) > properties_.sharedMemPerBlock) {
      check(cudaFuncSetAttribute(launch.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(properties_.sharedMemPerBlockOptin)));
    }
    void* argument = const_cast<std::byte*>(launch.argument.data());
    const cudaKernelNodeParams parameters{.func = const_cast<void*>(launch.function),
                                          .gridDim = dim3(launch.grid.x, launch.grid.y, launch.grid.z),
                                          .blockDim = dim3(launch.threads),
                                          .sharedMemBytes = static_cast<unsigned>(launch.shared_bytes),
                                          .kernelParams = &argument};
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
    cudaKernelNodeAttrValue urgency{};
    urgency.priority = launch.aside ? low_priority_ : high_priority_;
    check(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &urgency));
    return node;
  }

  int index_;
  Planner planner_;
  bool overlap_launches_ = false;
  int low_priority_ = 0;
  int high_priority_ = 0;
  cudaDeviceProp properties_{};
  std::shared_ptr<CUstream_st> stream_;
};

}  // namespace

std::unique_ptr<Device> open_device(int index, Planner planner) { return std::make_unique<Gpu>(index, planner); }

}  // namespace cuda

std::unique_ptr<Device> open_cuda(int index) { return cuda::open_device(index, cuda::plan_as_shipped); }

int count_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

}  // namespace wattsplit
