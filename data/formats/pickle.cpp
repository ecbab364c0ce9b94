#include "data/formats/pickle.h"

#include <bit>
#include <charconv>
#include <cstdint>
#include <map>

#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

using Kind = PickleValue::Kind;

/// The opcodes, under the names that Python's `pickletools` gives them.
// clang-format off
enum class Op : unsigned char {
  mark = '(', stop = '.', pop = '0', pop_mark = '1', dup = '2', proto = 0x80, frame = 0x95,
  none = 'N', newtrue = 0x88, newfalse = 0x89, int_text = 'I', long_text = 'L', float_text = 'F',
  binint = 'J', binint1 = 'K', binint2 = 'M', long1 = 0x8a, binfloat = 'G',
  string = 'S', unicode = 'V', binstring = 'T', short_binstring = 'U', binunicode = 'X', short_binunicode = 0x8c,
  binbytes = 'B', short_binbytes = 'C', bytearray8 = 0x96,
  empty_list = ']', empty_tuple = ')', empty_set = 0x8f, empty_dict = '}', list = 'l', tuple = 't', frozenset = 0x91,
  dict = 'd', tuple1 = 0x85, tuple2 = 0x86, tuple3 = 0x87,
  append = 'a', appends = 'e', additems = 0x90, setitem = 's', setitems = 'u',
  put = 'p', binput = 'q', long_binput = 'r', memoize = 0x94, get = 'g', binget = 'h', long_binget = 'j',
  global = 'c', stack_global = 0x93, reduce = 'R', build = 'b', inst = 'i', obj = 'o', newobj = 0x81, newobj_ex = 0x92,
};
// clang-format on

class Machine {
 public:
  Machine(std::string_view bytes, std::deque<PickleValue>& values) : unread_(bytes), values_(values) {}

  const PickleValue* run() {
    for (Op op = read_op(); op != Op::stop; op = read_op()) {
      if (!step_scalar(op) && !step_container(op) && !step_stack(op) && !step_call(op)) {
        throw InputError("the pickle has an unknown opcode, {:#04x}", static_cast<unsigned>(op));
      }
    }
    return top();
  }

 private:
  // Each step_ function carries out one family of opcodes, and gives false for the others.

  bool step_scalar(Op op) {
    // clang-format off
    switch (op) {
      case Op::none: push(Kind::none); break;
      case Op::newtrue: push_number(1); break;
      case Op::newfalse: push_number(0); break;
      case Op::int_text: case Op::long_text: case Op::float_text: push_number(read_decimal<double>()); break;
      case Op::binint: push_number(read_signed(4)); break;
      case Op::binint1: push_number(read_unsigned(1)); break;
      case Op::binint2: push_number(read_unsigned(2)); break;
      case Op::long1: push_number(read_signed(read_unsigned(1))); break;
      case Op::binfloat: push_number(std::bit_cast<double>(__builtin_bswap64(read_unsigned(8)))); break;
      // Escapes stay as they are written: the names that matter here have none.
      case Op::string: push_text(without_quotes(read_line())); break;
      case Op::unicode: push_text(read_line()); break;
      case Op::short_binstring: case Op::short_binunicode: case Op::short_binbytes:
        push_text(read(read_unsigned(1))); break;
      case Op::binstring: case Op::binunicode: case Op::binbytes: push_text(read(read_unsigned(4))); break;
      case Op::bytearray8: push_text(read(read_unsigned(8))); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  bool step_container(Op op) {
    // clang-format off
    switch (op) {
      case Op::empty_list: case Op::empty_tuple: case Op::empty_set: push(Kind::list); break;
      case Op::empty_dict: push(Kind::dict); break;
      case Op::list: case Op::tuple: case Op::frozenset: push(Kind::list, pop_to_mark()); break;
      case Op::dict: push(Kind::dict, pop_to_mark()); break;
      case Op::tuple1: push(Kind::list, pop(1)); break;
      case Op::tuple2: push(Kind::list, pop(2)); break;
      case Op::tuple3: push(Kind::list, pop(3)); break;
      case Op::append: extend(Kind::list, pop(1)); break;
      case Op::appends: case Op::additems: extend(Kind::list, pop_to_mark()); break;
      case Op::setitem: extend(Kind::dict, pop(2)); break;
      case Op::setitems: extend(Kind::dict, pop_to_mark()); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  bool step_stack(Op op) {
    // clang-format off
    switch (op) {
      case Op::proto: read(1); break;
      case Op::frame: read(8); break;
      case Op::mark: marks_.push_back(stack_.size()); break;
      case Op::pop: pop(1); break;
      case Op::pop_mark: pop_to_mark(); break;
      case Op::dup: stack_.push_back(top()); break;
      case Op::put: remember(read_decimal<std::uint64_t>()); break;
      case Op::binput: remember(read_unsigned(1)); break;
      case Op::long_binput: remember(read_unsigned(4)); break;
      case Op::memoize: remember(memo_.size()); break;
      case Op::get: recall(read_decimal<std::uint64_t>()); break;
      case Op::binget: recall(read_unsigned(1)); break;
      case Op::long_binget: recall(read_unsigned(4)); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  /// Where Python would import a name or call it, the operands are dropped.
  bool step_call(Op op) {
    // clang-format off
    switch (op) {
      case Op::build: pop(1); return true;
      case Op::global: read_line(); read_line(); break;
      case Op::inst: read_line(); read_line(); pop_to_mark(); break;
      case Op::obj: pop_to_mark(); break;
      case Op::stack_global: case Op::reduce: case Op::newobj: pop(2); break;
      case Op::newobj_ex: pop(3); break;
      default: return false;
    }
    // clang-format on
    push(Kind::placeholder);
    return true;
  }

  std::string_view read(std::size_t count) {
    if (count > unread_.size()) throw InputError("the pickle is cut short");
    const std::string_view bytes = unread_.substr(0, count);
    unread_.remove_prefix(count);
    return bytes;
  }

  Op read_op() { return static_cast<Op>(read(1)[0]); }

  std::string_view read_line() {
    const std::string_view line = read(unread_.find('\n'));
    read(1);
    return line;
  }

  /// Little-endian, of 8 bytes at most.
  std::uint64_t read_unsigned(std::size_t size) {
    const std::string_view bytes = read(size);
    std::uint64_t value = 0;
    while (size > 0) value = value << 8 | static_cast<unsigned char>(bytes[--size]);
    return value;
  }

  /// Little-endian two's complement, of any length. The last byte carries the sign.
  double read_signed(std::size_t size) {
    const std::string_view bytes = read(size);
    double value = size > 0 ? static_cast<signed char>(bytes[--size]) : 0;
    while (size > 0) value = 256 * value + static_cast<unsigned char>(bytes[--size]);
    return value;
  }

  template <class Number>
  Number read_decimal() {
    const std::string_view line = read_line();
    Number number = 0;
    if (std::from_chars(line.data(), line.data() + line.size(), number).ec != std::errc()) {
      throw InputError("the pickle has {} where a number belongs", in_quotes(line));
    }
    return number;
  }

  static std::string_view without_quotes(std::string_view line) {
    if (line.size() < 2) throw InputError("the pickle has a string without quotes");
    return line.substr(1, line.size() - 2);
  }

  using Items = std::vector<const PickleValue*>;

  void push(Kind kind, Items items = {}) {
    stack_.push_back(&values_.emplace_back(PickleValue{.kind = kind, .items = std::move(items)}));
  }
  void push_number(double number) {
    push(Kind::number);
    top()->number = number;
  }
  void push_text(std::string_view text) {
    push(Kind::text);
    top()->text = text;
  }

  PickleValue* top() const {
    if (stack_.empty()) throw InputError("the pickle uses a value that it never made");
    return stack_.back();
  }

  Items pop(std::size_t count) {
    Items items(count);
    for (; count > 0; stack_.pop_back()) items[--count] = top();
    return items;
  }

  Items pop_to_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) throw InputError("the pickle closes a list that is not open");
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  /// A placeholder that is given items, as an OrderedDict is, becomes the plain container.
  void extend(Kind kind, const Items& items) {
    PickleValue& container = *top();
    if (container.kind == Kind::placeholder) container.kind = kind;
    if (container.kind != kind) throw InputError("the pickle adds items to a value that takes none");
    container.items.insert(container.items.end(), items.begin(), items.end());
  }

  void remember(std::uint64_t key) { memo_[key] = top(); }

  void recall(std::uint64_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) throw InputError("the pickle refers to a value that it never stored");
    stack_.push_back(found->second);
  }

  std::string_view unread_;
  std::deque<PickleValue>& values_;
  std::vector<PickleValue*> stack_;
  std::vector<std::size_t> marks_;  ///< Heights of the stack at which open lists start.
  std::map<std::uint64_t, PickleValue*> memo_;
};

}  // namespace

const PickleValue& PickleValue::operator[](std::string_view key) const {
  for (std::size_t i = 0; kind == Kind::dict && i + 1 < items.size(); i += 2) {
    if (items[i]->text == key) return *items[i + 1];
  }
  static const PickleValue kNone;
  return kNone;
}

Pickle::Pickle(std::string_view bytes) {
  if (bytes.size() > kMaxPickleBytes) throw InputError("the pickle is past the limit of {} bytes", kMaxPickleBytes);
  root_ = Machine(bytes, values_).run();
}

}  // namespace wattsplit::inline data
