#include "tests/fetch/server.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace wattsplit {
namespace {

std::string wire_form(const Reply& reply) {
  std::string text = fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\n", reply.status);
  if (reply.gives_length) text += fmt::format("Content-Length: {}\r\n", reply.body.size());
  for (const auto& [name, value] : reply.headers) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n" + reply.body.substr(0, reply.cut_after);
}

}  // namespace

TestServer::TestServer() : listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  ::setenv("no_proxy", "*", 1);  // Or libcurl would send the requests to a proxy that the environment names.

  sockaddr_in local{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const name = reinterpret_cast<sockaddr*>(&local);
  socklen_t size = sizeof local;
  if (::bind(listener_, name, size) != 0 || ::listen(listener_, 8) != 0 || ::getsockname(listener_, name, &size) != 0) {
    throw std::runtime_error("cannot listen on 127.0.0.1");
  }
  address_ = fmt::format("http://127.0.0.1:{}", ntohs(local.sin_port));
  thread_ = std::thread([this] {
    for (int connection = 0; (connection = ::accept(listener_, nullptr, nullptr)) >= 0; ::close(connection)) {
      serve(connection);
    }
  });
}

TestServer::~TestServer() {
  ::shutdown(listener_, SHUT_RDWR);  // Makes `accept` fail.
  thread_.join();
  ::close(listener_);
}

void TestServer::answer(std::vector<Reply> replies) {
  const std::scoped_lock lock(mutex_);
  replies_ = std::move(replies);
}

std::vector<std::string> TestServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void TestServer::serve(int connection) {
  std::string request;
  char byte = 0;
  while (!request.ends_with("\r\n\r\n") && ::recv(connection, &byte, 1, 0) == 1) request += byte;

  Reply reply;
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    reply = replies_.front();
    if (replies_.size() > 1) replies_.erase(replies_.begin());
  }
  const std::string text = wire_form(reply);
  ::send(connection, text.data(), text.size(), MSG_NOSIGNAL);
  if (reply.stalls) ::recv(connection, &byte, 1, 0);
}

}  // namespace wattsplit
