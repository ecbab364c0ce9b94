#pragma once

// A web server on 127.0.0.1 that misbehaves to order. It uses plain sockets, since a server library would insist on
// correct answers.

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace wattsplit {

struct Reply {
  int status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
  bool gives_length = true;
  std::size_t cut_after = std::string::npos;  ///< Sends only so many bytes of the body.
  bool stalls = false;                        ///< Then stays silent until the client hangs up.
};

class TestServer {
 public:
  TestServer();
  ~TestServer();

  /// "http://127.0.0.1:PORT".
  const std::string& address() const { return address_; }
  /// Answers the coming requests with these in turn, and any after them with the last.
  void answer(std::vector<Reply> replies);
  /// The text of each request so far.
  std::vector<std::string> requests() const;

 private:
  void serve(int connection);

  int listener_;
  std::string address_;
  mutable std::mutex mutex_;
  std::vector<Reply> replies_{{.status = 404}};
  std::vector<std::string> requests_;
  std::thread thread_;
};

}  // namespace wattsplit
