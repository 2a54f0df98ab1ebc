#include "daemon/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include "protocol/types/text.hpp"

namespace tenon::log {
namespace {

constexpr std::size_t file_size = std::size_t{2} << 20;
constexpr std::size_t older_files = 3;

std::unique_ptr<spdlog::logger> logger;

}  // namespace

void open(const fs::path& file) {
  try {
    logger = std::make_unique<spdlog::logger>(
        "tenond", std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, file_size, older_files));
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %l %v");
    logger->flush_on(spdlog::level::info);
    logger->set_error_handler([](const std::string&) {});
  } catch (const spdlog::spdlog_ex&) {
    logger.reset();  // A full disk must not keep the user from their sessions.
  }
}

void write(bool is_warning, std::string_view line) {
  if (logger) logger->log(is_warning ? spdlog::level::warn : spdlog::level::info, summary(line, 1'000));
}

}  // namespace tenon::log
