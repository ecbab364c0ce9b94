// The PTX runner must find the faults that it is there for.

#include <gmock/gmock.h>

#include "tests/ptx/interpreter.h"

namespace wattsplit::ptx {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Runs launch 1 and then launch 2 of `body`, in two blocks of two warps. %rd1 points to 1,024 bytes, %r1 is four times
/// the thread's number and %r2 the block's number. The second launch may overlap the first.
void run_twice(const std::string& body) {
  const Module module(
      ".entry kernel(.param .b64 data) {\nld.param.u64 %rd1, [data]; mov.u32 %r1, %tid.x;"
      "shl.b32 %r1, %r1, 2; mov.u32 %r2, %ctaid.x;\n" +
      body + "\nret; }");
  Interpreter kernel(module.assemble("kernel"));
  CheckedMemory buffer(1024);
  const auto address = reinterpret_cast<uintptr_t>(buffer.data());
  Allocations memory;
  memory.emplace(address, std::move(buffer));
  for (const uint32_t launch : {1, 2})
    kernel.run({{2, 1, 1}, 1, 64, 256}, {launch, 1, {false, false}, {launch == 2, false}},
               std::as_bytes(std::span(&address, 1)), memory);
}

void expect_fault(const std::string& body, const std::string& message) {
  EXPECT_THAT([&] { run_twice(body); }, ThrowsMessage<std::runtime_error>(HasSubstr(message))) << body;
}

TEST(Runner, FindsAMissingBarrier) {
  const std::string write = "st.shared.u32 [%r1], 1;",
                    read_other_warps = "xor.b32 %r3, %r1, 128; ld.shared.u32 %r4, [%r3];";
  run_twice(write + "bar.sync 0;" + read_other_warps);
  expect_fault(write + read_other_warps, "races");
  expect_fault("setp.lt.u32 %p1, %r1, 128; @%p1 bra OUT; bar.sync 0; OUT:", "not all threads reach");
}

TEST(Runner, FindsAnAccessBeforeTheWaitAndARaceBetweenBlocks) {
  const std::string own_place = "mad.lo.s32 %r3, %r2, 256, %r1; cvt.u64.u32 %rd2, %r3; add.s64 %rd2, %rd1, %rd2;";
  run_twice(own_place + "griddepcontrol.wait; st.global.u32 [%rd2], %r2;");
  expect_fault(own_place + "st.global.u32 [%rd2], %r2; griddepcontrol.wait;", "another launch");
  expect_fault("griddepcontrol.wait; cvt.u64.u32 %rd2, %r1; add.s64 %rd2, %rd1, %rd2; st.global.u32 [%rd2], %r2;",
               "the same launch");
}

TEST(Runner, FindsBadAddresses) {
  expect_fault("ld.global.u32 %r3, [%rd1+1024];", "out of bounds");
  expect_fault("ld.global.v2.u32 {%r3, %r4}, [%rd1+4];", "not aligned");
  expect_fault("ld.shared.u32 %r3, [%r1+4];", "out of bounds");
}

}  // namespace
}  // namespace wattsplit::ptx
