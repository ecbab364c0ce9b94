#include "tests/ptx/interpreter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "kernels/fibers/tensor_core.h"

namespace wattsplit::ptx {

constexpr int kBlockShift = 24;  ///< In an address in a cluster's shared memory, the block is above these bits.

struct PendingCopy {
  uint32_t to;
  std::array<std::byte, 16> bytes;
  int size;
  int batch;
};

struct Lane {
  std::vector<std::byte> own;
  std::vector<PendingCopy> copies;
  int closed_batches = 0;
  bool has_waited = false;
};

struct Warp {
  Register* registers;
  int block;                      ///< Within the cluster.
  int first_thread;               ///< Likewise.
  std::map<int, uint32_t> paths;  ///< The lanes that are at each instruction.
  std::map<int, uint32_t> met;    ///< Those that wait at one for the rest of the warp.
  std::array<Lane, 32> lanes;
  uint16_t arrived = 0;
  uint16_t passed = 0;
  bool waiting = false;
  int vote_register = -1;
};

/// The teams that have taken a ticket at each address, and at which of their barriers.
using Tickets = std::map<uint64_t, std::map<uint32_t, int>>;

/// A block or a cluster, as it runs.
class Team {
 public:
  Team(Interpreter& kernel, const LaunchShape& shape, const LaunchOrder& order, uint32_t number, Allocations& memory,
       Tickets& tickets)
      : kernel_(&kernel),
        order_(&order),
        number_(number),
        memory_(&memory),
        tickets_(&tickets),
        shared_(shape.cluster, CheckedMemory(shape.shared_bytes)),
        ticket_holders_(number + 1, -1) {}

  void add_warp(const LaunchShape& shape, unsigned block, unsigned first, std::span<const std::byte> argument) {
    const Assembly& assembly = kernel_->assembly_;
    if (kernel_->registers_.size() == warps_.size()) {
      std::vector<Register>& fresh = kernel_->registers_.emplace_back(assembly.registers);
      for (const auto& [value, index] : assembly.constants) fresh[index].fill(value);
    }
    Warp& warp = warps_.emplace_back(Warp{kernel_->registers_[warps_.size()].data(), static_cast<int>(block),
                                          static_cast<int>(block * shape.threads + first)});
    warp.paths[0] = ~0U >> (32 - std::min(32U, shape.threads - first));
    const unsigned index = number_ * shape.cluster + block;
    const auto [across, down, deep] = shape.grid;
    const std::map<std::string, unsigned> specials{{"%tid.x", first},
                                                   {"%ntid.x", shape.threads},
                                                   {"%ctaid.x", index % across},
                                                   {"%ctaid.y", index / across % down},
                                                   {"%ctaid.z", index / across / down},
                                                   {"%nctaid.x", across},
                                                   {"%nctaid.y", down},
                                                   {"%nctaid.z", deep}};
    for (int n = 0; n < 32; ++n) {
      for (const auto& [name, place] : assembly.specials)
        warp.registers[place][n] = specials.at(name) + (name == "%tid.x" ? n : 0);
      warp.lanes[n].own.assign(argument.begin(), argument.end());
      warp.lanes[n].own.resize(assembly.private_bytes);
    }
  }

  /// Each warp runs until it must wait for the others.
  void run() {
    for (bool any_ran = true; any_ran;) {
      any_ran = false;
      for (Warp& warp : warps_) {
        if (warp.waiting &&
            std::ranges::any_of(warps_, [&](const Warp& other) { return other.arrived < warp.arrived; }))
          continue;
        if (std::exchange(warp.waiting, false)) pass_barrier(warp);
        any_ran = any_ran || !warp.paths.empty();
        run_warp(warp);
      }
    }
    if (std::ranges::any_of(warps_, &Warp::waiting)) throw std::runtime_error("not all threads reach a barrier");
  }

 private:
  using Kind = Interpreter::Kind;
  using Space = Interpreter::Space;

  void pass_barrier(Warp& warp) {
    warp.passed = warp.arrived;
    if (warp.vote_register >= 0)
      warp.registers[std::exchange(warp.vote_register, -1)].fill(votes_[warp.passed] ? 1 : 0);
  }

  /// The lanes that are furthest behind go first, so that those of two branches come together again.
  void run_warp(Warp& warp) {
    while (!warp.paths.empty() && !warp.waiting) {
      int at = warp.paths.begin()->first;
      uint32_t lanes = warp.paths.begin()->second;
      warp.paths.erase(warp.paths.begin());
      try {
        do at = step(warp, at, lanes);
        while (lanes != 0 && !warp.waiting && (warp.paths.empty() || at < warp.paths.begin()->first));
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(
            fmt::format("{} in block {}: {}", kernel_->assembly_.code[at].text, number_, error.what()));
      }
      if (lanes != 0) warp.paths[at] |= lanes;
    }
    if (!warp.waiting && !warp.met.empty())
      throw std::runtime_error("not all of a warp's lanes reach an instruction that needs them");
  }

  /// Returns the next instruction for those that are left in `lanes`.
  int step(Warp& warp, int at, uint32_t& lanes) {
    const Instruction& instruction = kernel_->assembly_.code[at];
    const Interpreter::Decoded& decoded = kernel_->decoded_[at];
    uint32_t taking = lanes;
    if (instruction.guard >= 0) {
      for_each_lane(lanes, [&](int n) {
        if (((warp.registers[instruction.guard][n] & 1) != 0) == instruction.guard_negated) taking &= ~(1U << n);
      });
    }
    if (taking == 0) return at + 1;
    if (decoded.kind == Kind::arithmetic) {
      decoded.action(warp.registers, taking);
    } else if (decoded.kind == Kind::branch && taking == lanes) {
      return instruction.target;
    } else if (decoded.kind == Kind::branch || decoded.kind == Kind::exit) {
      if (decoded.kind == Kind::branch) warp.paths[instruction.target] |= taking;
      lanes &= ~taking;
    } else if (decoded.kind == Kind::meeting) {
      warp.met[at] |= taking;
      if (warp.met[at] != ~0U) return lanes &= ~taking, at + 1;
      warp.met.erase(at);
      lanes = ~0U;
      meet(warp, instruction);
    } else {
      for_each_lane(taking, [&](int n) { access(warp, n, instruction, decoded); });
    }
    return at + 1;
  }

  /// The instructions that need a whole warp.
  void meet(Warp& warp, const Instruction& instruction) {
    Register* r = warp.registers;
    const std::vector<int>& at = instruction.operands;
    if (instruction.name == "mma") return multiply(r, instruction);
    if (instruction.name ==
        "shfl") {  // Our shuffles have a predicate as their second result, and stay within the warp.
      const Register values = r[at[2]];
      for (unsigned n = 0; n < 32; ++n) {
        const unsigned segment = r[at[4]][n] >> 8 & 31, other = r[at[3]][n] & 31;
        r[at[0]][n] = values[instruction.has("bfly") ? n ^ other : (n & segment) | (other & ~segment)];
      }
      return;
    }
    if (instruction.has("warp")) return;
    if (!instruction.has("wait")) ++warp.arrived;
    warp.waiting = !instruction.has("arrive");
    if (!instruction.has("red")) return;
    warp.vote_register = at[0];
    votes_[warp.arrived] |= std::ranges::any_of(r[at[2]], [](uint64_t vote) { return (vote & 1) != 0; });
  }

  static void multiply(Register* r, const Instruction& instruction) {
    const std::vector<int>& at = instruction.operands;
    const std::size_t of_b = (at.size() - 8) / 3, of_a = 2 * of_b;
    fibers::Fragments fragments{};
    for (int n = 0; n < 32; ++n) {
      for (std::size_t v = 0; v < of_a; ++v) fragments.a[n][v] = r[at[4 + v]][n];
      for (std::size_t v = 0; v < of_b; ++v) fragments.b[n][v] = r[at[4 + of_a + v]][n];
      for (std::size_t v = 0; v < 4; ++v)
        fragments.c[n][v] = std::bit_cast<float>(static_cast<uint32_t>(r[at[at.size() - 4 + v]][n]));
    }
    fibers::multiply_fragments(instruction.has("tf32") ? Precision::tf32 : Precision::bfloat16,
                               instruction.has("m16n8k16") ? 16 : 8, fragments);
    for (int n = 0; n < 32; ++n) {
      for (int v = 0; v < 4; ++v) r[at[v]][n] = std::bit_cast<uint32_t>(fragments.c[n][v]);
    }
  }

  void transfer(Warp& warp, int n, Space space, uint64_t address, void* bytes, int size, bool writes) {
    if (space == Space::own) {
      std::byte* own = &warp.lanes[n].own.at(static_cast<uint32_t>(address) + size - 1) - (size - 1);
      return void(std::memcpy(writes ? own : bytes, writes ? bytes : own, size));
    }
    const auto [memory, offset] = find(warp, space, address);
    const Knowledge knowledge{{order_->launch, number_, static_cast<uint16_t>(warp.first_thread + n), warp.arrived},
                              warp.passed,
                              order_->first_launch,
                              warp.lanes[n].has_waited ? &order_->finished_after_wait : &order_->finished_at_start,
                              &ticket_holders_};
    writes ? memory->write(offset, bytes, size, knowledge) : memory->read(offset, bytes, size, knowledge);
  }

  std::pair<CheckedMemory*, uint64_t> find(const Warp& warp, Space space, uint64_t address) {
    const auto low = static_cast<uint32_t>(address);
    if (space == Space::shared) return {&shared_[warp.block], low};
    if (space == Space::cluster) return {&shared_.at(low >> kBlockShift), low % (1 << kBlockShift)};
    const auto after = memory_->upper_bound(address);
    if (after == memory_->begin()) throw std::runtime_error("it is out of bounds");
    return {&std::prev(after)->second, address - std::prev(after)->first};
  }

  /// The instructions that touch memory, or say when it may be touched.
  void access(Warp& warp, int n, const Instruction& instruction, const Interpreter::Decoded& decoded) {
    const auto value = [&](int operand) -> uint64_t& { return warp.registers[instruction.operands[operand]][n]; };
    Lane& lane = warp.lanes[n];
    std::array<std::byte, 32> bytes{};
    const int count = decoded.count, size = instruction.types.empty() ? 0 : instruction.types.back().bits / 8;
    if (decoded.kind == Kind::load) {
      transfer(warp, n, decoded.space, value(count) + value(count + 1), bytes.data(), count * size, false);
      for (int v = 0; v < count; ++v) {
        std::memcpy(&value(v), &bytes[v * size], sizeof(uint64_t));
        value(v) = integer_of(value(v), instruction.types.back());
      }
    } else if (decoded.kind == Kind::store) {
      for (int v = 0; v < count; ++v) std::memcpy(&bytes[v * size], &value(2 + v), size);
      transfer(warp, n, decoded.space, value(0) + value(1), bytes.data(), count * size, true);
    } else if (decoded.kind == Kind::start_copy) {  // Its destination is NaN until it is awaited.
      PendingCopy& copy = lane.copies.emplace_back(
          PendingCopy{static_cast<uint32_t>(value(0) + value(1)), {}, static_cast<int>(value(4)), lane.closed_batches});
      if (static_cast<uint32_t>(value(5)) != 0)
        transfer(warp, n, Space::global, value(2) + value(3), copy.bytes.data(), copy.size, false);
      bytes.fill(std::byte{0xff});
      transfer(warp, n, Space::shared, copy.to, bytes.data(), copy.size, true);
    } else if (instruction.has("commit_group")) {
      ++lane.closed_batches;
    } else if (instruction.has("wait_group")) {
      std::erase_if(lane.copies, [&](PendingCopy copy) {
        const bool due = copy.batch < lane.closed_batches - static_cast<int>(value(0));
        if (due) transfer(warp, n, Space::shared, copy.to, copy.bytes.data(), copy.size, true);
        return due;
      });
    } else if (instruction.name == "griddepcontrol") {
      // Our plans count on all but the last launch being finished when a kernel starts.
      if (!instruction.has("wait") && !lane.has_waited)
        throw std::runtime_error("it starts the next launch before its own wait");
      lane.has_waited = true;
    } else if (instruction.name == "mapa") {
      value(0) = static_cast<uint32_t>(value(1)) + (value(2) << kBlockShift);
    } else {
      value(0) = take_ticket(warp, value(1) + value(2), value(3));
    }
  }

  /// atom.acq_rel.inc orders what the block did before its last barrier ahead of those who draw later.
  uint32_t take_ticket(const Warp& warp, uint64_t address, uint32_t limit) {
    const auto [memory, offset] = find(warp, Space::global, address);
    auto& ticket = *reinterpret_cast<uint32_t*>(memory->data() + offset);
    for (const auto& [team, barriers] : (*tickets_)[address]) ticket_holders_[team] = barriers;
    (*tickets_)[address][number_] = warp.passed;
    return std::exchange(ticket, ticket >= limit ? 0 : ticket + 1);
  }

  Interpreter* kernel_;
  const LaunchOrder* order_;
  uint32_t number_;
  Allocations* memory_;
  Tickets* tickets_;
  std::vector<CheckedMemory> shared_;
  std::vector<Warp> warps_;
  std::map<int, bool> votes_;
  std::vector<int> ticket_holders_;
};

Interpreter::Interpreter(Assembly assembly) : assembly_(std::move(assembly)) {
  const std::map<std::string, Kind> kinds{{"bra", Kind::branch},   {"exit", Kind::exit},
                                          {"ld", Kind::load},      {"st", Kind::store},
                                          {"bar", Kind::meeting},  {"barrier", Kind::meeting},
                                          {"shfl", Kind::meeting}, {"mma", Kind::meeting},
                                          {"cp", Kind::other},     {"griddepcontrol", Kind::other},
                                          {"mapa", Kind::other}};
  for (const Instruction& i : assembly_.code) {
    Kind kind = kinds.contains(i.name)                                 ? kinds.at(i.name)
                : i.name == "atom" && i.has("inc") && i.has("acq_rel") ? Kind::other
                                                                       : Kind::arithmetic;
    if (i.name == "cp" && i.has("global")) kind = Kind::start_copy;
    const Space space = i.has("shared")                    ? Space::shared
                        : i.has("shared::cluster")         ? Space::cluster
                        : i.has("param") || i.has("local") ? Space::own
                                                           : Space::global;
    decoded_.push_back({kind, space,
                        i.has("v4")   ? 4
                        : i.has("v2") ? 2
                                      : 1,
                        kind == Kind::arithmetic ? arithmetic_action(i) : Action()});
  }
}

void Interpreter::run(const LaunchShape& shape, const LaunchOrder& order, std::span<const std::byte> argument,
                      Allocations& memory) {
  Tickets tickets;
  for (uint32_t number = 0; number < shape.grid[0] * shape.grid[1] * shape.grid[2] / shape.cluster; ++number) {
    Team team(*this, shape, order, number, memory, tickets);
    for (unsigned block = 0; block < shape.cluster; ++block) {
      for (unsigned first = 0; first < shape.threads; first += 32) team.add_warp(shape, block, first, argument);
    }
    team.run();
  }
}

}  // namespace wattsplit::ptx
