// The part of the CUDA runtime that kernels/cuda/graph.cpp calls, on the host. A program that is linked with this has
// one GPU, which interprets the PTX that nvcc made of our kernels. Unlike fibers, that tests nvcc's front end, our
// inline assembly and the graph's edges.
//
//     WATTSPLIT_PTX_TARGET    which build of the kernels to run; 90 if it is not set
//     WATTSPLIT_PTX_DRIVER    the driver's version, to see what an old one leads to

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>
#include <mutex>
#include <sstream>

#include "tests/ptx/interpreter.h"

namespace {

using namespace wattsplit::ptx;

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

struct Gpu {
  int generation = setting("WATTSPLIT_PTX_TARGET", 90);
  int driver = setting("WATTSPLIT_PTX_DRIVER", CUDART_VERSION);
  std::mutex mutex;
  std::map<const void*, std::string> names;
  std::list<Module> modules;
  std::map<const void*, Interpreter> kernels;
  std::map<const void*, unsigned> shared_limits;
  Allocations memory;
  uint32_t launches = 1;
  std::string error;

  Interpreter& kernel(const void* function) {
    for (const auto& file : modules.empty() ? std::filesystem::recursive_directory_iterator(WATTSPLIT_PTX_FOLDER)
                                            : std::filesystem::recursive_directory_iterator()) {
      if (file.path().extension() != ".ptx") continue;
      const std::string text = (std::stringstream() << std::ifstream(file.path()).rdbuf()).str();
      if (text.contains(fmt::format(".target sm_{}\n", generation))) modules.emplace_back(text);
    }
    for (const Module& module : modules) {
      if (module.has(names.at(function)) && !kernels.contains(function))
        kernels.emplace(function, module.assemble(names[function]));
    }
    if (!kernels.contains(function)) throw std::runtime_error(fmt::format("there is no PTX for sm_{}", generation));
    return kernels.at(function);
  }
};

Gpu& gpu() {
  static Gpu one;
  return one;
}

template <class Body>
cudaError_t call(const Body& body) {
  const std::scoped_lock lock(gpu().mutex);
  if (gpu().driver / 1000 < CUDART_VERSION / 1000) return cudaErrorInsufficientDriver;
  try {
    body();
    return cudaSuccess;
  } catch (const std::exception& error) {
    gpu().error = error.what();
    return cudaErrorLaunchFailure;
  }
}

template <class T>
cudaError_t answer(T* place, std::type_identity_t<T> value) {
  return call([&] { *place = value; });
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these names are CUDA's.

struct CUgraphNode_st {
  std::size_t index;
  const void* function;
  LaunchShape shape;
  std::vector<std::byte> argument;
  std::vector<std::pair<std::size_t, bool>> edges;  ///< From which node, and whether the two may overlap.
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

extern "C" {

// What nvcc's own code calls.
void** __cudaRegisterFatBinary(void*) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
void __cudaRegisterFunction(void**, const char* function, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
  gpu().names[function] = name;
}
void __cudaInitModule() { std::abort(); }
void __cudaPopCallConfiguration() { std::abort(); }
void __cudaGetKernel() { std::abort(); }
void __cudaLaunchKernel() { std::abort(); }
cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t) { std::abort(); }

const char* cudaGetErrorString(cudaError_t) { return gpu().error.c_str(); }
cudaError_t cudaDriverGetVersion(int* version) { return *version = gpu().driver, cudaSuccess; }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaSetDevice(int) {
  return call([] {});
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  std::strcpy(properties->name, "the PTX runner");
  properties->multiProcessorCount = 4;
  return answer(&properties->sharedMemPerBlockOptin, (gpu().generation >= 80 ? 227 : 64) << 10);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call([&] { gpu().kernel(function), attributes->ptxVersion = gpu().generation; });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call([&] {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) gpu().shared_limits[function] = value;
  });
}

// Work is done as it is queued, so streams and pools need no state.
cudaError_t cudaDeviceGetStreamPriorityRange(int*, int*) { return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t*, int) { return cudaSuccess; }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }

cudaError_t cudaMallocAsync(void** address, size_t bytes, cudaStream_t) {
  return call([&] {
    CheckedMemory memory(std::max<size_t>(bytes, 1));
    *address = memory.data();
    gpu().memory.emplace(reinterpret_cast<uintptr_t>(*address), std::move(memory));
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t) {
  return call([&] { gpu().memory.erase(reinterpret_cast<uintptr_t>(address)); });
}

cudaError_t cudaMallocHost(void** address, size_t bytes) { return answer(address, std::malloc(bytes)); }
cudaError_t cudaFreeHost(void* address) { return std::free(address), cudaSuccess; }

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t) {
  return call([&] { std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to)); });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned) { return answer(graph, new CUgraph_st); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return answer(executable, new CUgraphExec_st{*graph});
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t*, size_t,
                                   const cudaKernelNodeParams* p) {
  return call([&] {
    if (p->sharedMemBytes > std::max(48U << 10, gpu().shared_limits[p->func]))
      throw std::runtime_error("too much shared memory");
    const auto* argument = static_cast<const std::byte*>(p->kernelParams[0]);
    *node = &graph->nodes.emplace_back(
        CUgraphNode_st{graph->nodes.size(),
                       p->func,
                       {{p->gridDim.x, p->gridDim.y, p->gridDim.z}, 1, p->blockDim.x, p->sharedMemBytes},
                       {argument, argument + gpu().kernel(p->func).argument_bytes()}});
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  if (attribute == cudaKernelNodeAttributeClusterDimension) node->shape.cluster = value->clusterDim.x;
  return cudaSuccess;
}

#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#endif
cudaError_t cudaGraphAddDependencies(cudaGraph_t, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edge, size_t) {
  return call([&] { (*to)->edges.emplace_back((*from)->index, edge->type == cudaGraphDependencyTypeProgrammatic); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t) {
  return call([&] {
    const uint32_t first = gpu().launches;
    std::vector<std::vector<bool>> ancestors;
    for (const CUgraphNode_st& node : graph->nodes) {
      LaunchOrder order{gpu().launches++, first, std::vector<bool>(graph->nodes.size())};
      for (const auto& [from, overlaps] : node.edges) {
        for (std::size_t n = 0; n < from; ++n)
          order.finished_at_start[n] = order.finished_at_start[n] || ancestors[from][n];
        if (!overlaps) order.finished_at_start[from] = true;
      }
      order.finished_after_wait = order.finished_at_start;
      for (const auto& edge : node.edges) order.finished_after_wait[edge.first] = true;
      gpu().kernel(node.function).run(node.shape, order, node.argument, gpu().memory);
      ancestors.push_back(std::move(order.finished_after_wait));
    }
  });
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
