#include "support/jobs/cluster.h"

#include <algorithm>
#include <cstdlib>
#include <list>

#include "support/json.h"

#ifdef WATTSPLIT_HAS_MPI
#include <mpi.h>
#endif

namespace wattsplit::jobs {
namespace {

/// Starting MPI costs a quarter of a second, so only a process that a launcher started does it.
bool launched_as_rank() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
                             [](const char* name) {
                               const char* size = std::getenv(name);
                               return size != nullptr && std::strtol(size, nullptr, 10) > 1;
                             });
}

#ifdef WATTSPLIT_HAS_MPI

class MpiCluster : public Cluster {
 public:
  MpiCluster() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank_on_host_);
    MPI_Comm_size(host, &ranks_on_host_);
    MPI_Comm_free(&host);
  }
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;

  ~MpiCluster() override {
    for (Sending& message : outbox_) MPI_Wait(&message.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int rank_on_host() const override { return rank_on_host_; }
  int ranks_on_host() const override { return ranks_on_host_; }

  // Two ranks may send long messages to each other at once, so neither may wait for the other to receive.
  void send(int rank, const Json& message) override {
    Sending& sending = outbox_.emplace_back(Sending{Json::to_cbor(message)});
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
              &sending.request);
  }

  std::optional<int> receive(Json& message) override {
    outbox_.remove_if([](Sending& sending) {
      int sent = 0;
      MPI_Test(&sending.request, &sent, MPI_STATUS_IGNORE);
      return sent != 0;
    });
    int waiting = 0, count = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
    if (waiting == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &count);
    std::vector<uint8_t> bytes(count);
    MPI_Recv(bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    message = Json::from_cbor(bytes);
    return status.MPI_SOURCE;
  }

  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  struct Sending {
    std::vector<uint8_t> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  int rank_ = 0;
  int size_ = 1;
  int rank_on_host_ = 0;
  int ranks_on_host_ = 1;
  std::list<Sending> outbox_;
};

#endif

}  // namespace

std::unique_ptr<Cluster> Cluster::join() {
  if (!launched_as_rank()) return nullptr;
#ifdef WATTSPLIT_HAS_MPI
  auto cluster = std::make_unique<MpiCluster>();
  if (cluster->size() > 1) return cluster;
  throw InputError(
      "the launcher started several tasks, but MPI takes each for the only one, so they would all do the same work; "
      "with srun, add --mpi=pmix");
#else
  throw InputError("this build has no MPI; install libopenmpi-dev and build again");
#endif
}

}  // namespace wattsplit::jobs
