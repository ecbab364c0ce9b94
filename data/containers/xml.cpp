#include "data/containers/xml.h"

#include <expat.h>

#include <exception>
#include <memory>
#include <string>

#include "data/table/records.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr int kMaxXmlDepth = 100;
constexpr std::size_t kMaxXmlBytes = std::size_t{1} << 30;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlReader {
 public:
  XmlReader(const std::filesystem::path& file, const XmlVisitor& visitor) : file_(file), visitor_(visitor) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), call<&XmlReader::open>, call<&XmlReader::close>);
    XML_SetCharacterDataHandler(parser_.get(), call<&XmlReader::add_text>);
    XML_SetEntityDeclHandler(parser_.get(), [](void* reader, auto...) { call<&XmlReader::refuse_entity>(reader); });
  }

  void read() {
    constexpr int kBlock = 1 << 16;
    TextStream stream(file_);
    std::vector<char> block(kBlock);
    for (std::size_t count = 1, total = 0; count > 0;) {
      count = stream.read(block);
      total += count;
      if (total > kMaxXmlBytes)
        throw InputError("{}: past the limit of {} GiB of XML", file_.string(), kMaxXmlBytes >> 30);
      since_tag_ += count;
      if (since_tag_ > kMaxLineBytes + kBlock)
        throw InputError("{}: a tag or a text is past the limit of {} bytes", place(), kMaxLineBytes);
      if (XML_Parse(parser_.get(), block.data(), static_cast<int>(count), count == 0) == XML_STATUS_OK) continue;
      if (fault_) std::rethrow_exception(fault_);
      throw InputError("{}: the XML is damaged or cut short: {}", place(),
                       XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
  }

 private:
  /// An exception must not pass through C.
  template <auto kMember, class... Arguments>
  static void call(void* data, Arguments... arguments) {
    auto& reader = *static_cast<XmlReader*>(data);
    try {
      if (!reader.fault_) (reader.*kMember)(arguments...);
    } catch (...) {
      reader.fault_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  std::string place() const {
    return fmt::format("{}, line {}", file_.string(), XML_GetCurrentLineNumber(parser_.get()));
  }

  void open(const char* name, const char** attributes) {
    if (++depth_ > kMaxXmlDepth) throw InputError("{}: nested past the limit of {}", place(), kMaxXmlDepth);
    text_.clear();
    since_tag_ = 0;
    if (visitor_.open) visitor_.open({without_prefix(name), attributes});
  }
  void close(const char* name) {
    --depth_;
    if (visitor_.close) visitor_.close(without_prefix(name), text_);
    text_.clear();
  }
  void add_text(const char* text, int length) { text_.append(text, length); }
  void refuse_entity() const {
    throw InputError("{}: it declares an entity, which no meter's file needs; remove its DOCTYPE", place());
  }

  const std::filesystem::path& file_;
  const XmlVisitor& visitor_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"), XML_ParserFree};
  std::string text_;
  std::size_t since_tag_ = 0;  ///< Bytes, roughly.
  int depth_ = 0;
  std::exception_ptr fault_;
};

}  // namespace

std::string_view XmlElement::attribute(std::string_view wanted) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == wanted) return pair[1];
  }
  return {};
}

void read_xml(const std::filesystem::path& file, const XmlVisitor& visitor) { XmlReader(file, visitor).read(); }

}  // namespace wattsplit::inline data
