// Serves a bot over gRPC. The generic service needs no generated stubs, and runs the author's code
// on the main thread, with its large stack.
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "answers.hpp"

namespace hearts {
namespace {

constexpr char kByHandAddress[] = "127.0.0.1:50051";

template <class Request>
grpc::Status answer(Answerer& answerer, grpc::ByteBuffer& data) {
  grpc::Slice bytes;
  Request request;
  if (!data.DumpToSingleSlice(&bytes).ok() || !request.ParseFromArray(bytes.begin(), bytes.size())) {
    return {grpc::INVALID_ARGUMENT, "the request cannot be read"};
  }
  grpc::Slice reply(answerer.answer(request).SerializeAsString());
  data = grpc::ByteBuffer(&reply, 1);
  return grpc::Status::OK;
}

// Returns false once the server has been shut down.
bool answer_call(Answerer& answerer, grpc::AsyncGenericService& service,
                 grpc::ServerCompletionQueue& queue) {
  auto succeeds = [&queue] {
    void* tag;
    bool ok;
    return queue.Next(&tag, &ok) && ok;
  };
  grpc::GenericServerContext call;
  grpc::GenericServerAsyncReaderWriter stream(&call);
  service.RequestCall(&call, &stream, &queue, &queue, &call);
  if (!succeeds()) return false;
  grpc::ByteBuffer data;
  grpc::Status status(grpc::UNIMPLEMENTED, call.method());
  stream.Read(&data, &call);
  if (!succeeds()) {
    status = grpc::Status::CANCELLED;
  } else if (call.method() == "/hearts.v1.BotService/Decide") {
    status = answer<v1::DecideRequest>(answerer, data);
  } else if (call.method() == "/hearts.v1.BotService/Start") {
    status = answer<v1::StartRequest>(answerer, data);
  }
  if (status.ok()) {
    stream.WriteAndFinish(data, {}, status, &call);
  } else {
    stream.Finish(status, &call);
  }
  succeeds();
  return true;
}

void stop_when_input_closes(grpc::Server* server) {
  for (char ignored[256]; read(STDIN_FILENO, ignored, sizeof ignored) > 0;) continue;
  alarm(2);  // the referee is gone, and a decision that hangs must not hold up the exit
  server->Shutdown(std::chrono::system_clock::now());
}

}  // namespace

int serve(Bot* (*new_bot)(), bool wants_ended_hands) {
  // Into a pipe, what the bot prints would otherwise be held back, and lost in a crash.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  const char* given = std::getenv("HEARTS_BOT_ADDRESS");
  const char* address = given ? given : kByHandAddress;
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  // Without this, two bots started by hand would silently share one port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(-1);
  builder.RegisterAsyncGenericService(&service);
  // Never freed: taking gRPC apart can take seconds, and the process is about to end.
  auto* queue = builder.AddCompletionQueue().release();
  auto* server = builder.BuildAndStart().release();
  if (!server) {
    std::fprintf(stderr, "Cannot listen on %s. Is another bot already there?\n", address);
    return 1;
  }
  struct stat input;
  if (given && fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode)) {
    std::thread(stop_when_input_closes, server).detach();
  } else {
    std::fprintf(stderr, "Listening. Play with: hearts match %s\n", address);
  }
  Answerer answerer(new_bot, wants_ended_hands);
  while (answer_call(answerer, service, *queue)) continue;
  return 0;
}

}  // namespace hearts
