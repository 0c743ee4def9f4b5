#include "input/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <exception>
#include <memory>
#include <vector>

namespace checkfail {
namespace {

constexpr std::size_t chunk = 65536;

bool is_tar(std::string_view start) {
  return start.size() >= 262 && start.substr(257, 5) == "ustar";
}
bool is_zip(std::string_view start) {
  return start.starts_with("PK\x03\x04");
}
bool is_gzip(std::string_view start) {
  return start.starts_with("\x1F\x8B\x08");
}

struct Feed {
  Source& bytes;
  std::vector<char> buffer = std::vector<char>(chunk);
  std::exception_ptr failure;  // Exceptions must not pass through libarchive.
};

la_ssize_t feed_archive(archive*, void* context, const void** block) {
  Feed& feed = *static_cast<Feed*>(context);
  *block = feed.buffer.data();
  try {
    return static_cast<la_ssize_t>(feed.bytes.read(feed.buffer.data(), feed.buffer.size()));
  } catch (...) {
    feed.failure = std::current_exception();
    return -1;
  }
}

// libarchive drops up to 64 KiB of what it has decoded when a gzip stream is truncated. A log compressed while its
// job was killed ends that way, and its last lines are the ones that matter, so zlib is used directly.
std::string read_gzip(Source& bytes, const std::function<void(const std::string&, Source&)>& member) {
  z_stream stream{};
  constexpr int gzip_window = 15 + 16;
  if (inflateInit2(&stream, gzip_window) != Z_OK) return "zlib could not start";
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string damage;
  bool ended = false;
  Source content([&](char* buffer, std::size_t size) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer);
    stream.avail_out = static_cast<uInt>(size);
    while (stream.avail_out == size && !ended) {
      const std::string_view next = bytes.peek(chunk);
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(next.data()));
      stream.avail_in = static_cast<uInt>(next.size());
      const int status = inflate(&stream, Z_NO_FLUSH);
      bytes.skip(next.size() - stream.avail_in);
      if (status == Z_STREAM_END) {
        ended = !is_gzip(bytes.peek(3));  // Members may be concatenated.
        inflateReset(&stream);
      } else if (status != Z_OK) {
        damage = stream.msg != nullptr ? stream.msg : "it is truncated";
        ended = true;
      }
    }
    return size - stream.avail_out;
  });
  member("", content);
  return damage;
}

}  // namespace

bool is_archive(std::string_view start) {
  const bool bzip2 = start.starts_with("BZh") && start.size() > 10 && start.substr(4, 6) == "1AY&SY";
  return is_gzip(start) || start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("\3757zXZ") || bzip2 ||
         is_zip(start) || is_tar(start);
}

std::string read_archive(Source& bytes, const std::function<void(const std::string& name, Source& content)>& member) {
  const std::string_view start = bytes.peek(512);
  if (is_gzip(start)) return read_gzip(bytes, member);

  const bool has_members = is_zip(start) || is_tar(start);
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  if (has_members) {
    archive_read_support_format_tar(reader.get());
    archive_read_support_format_zip_streamable(reader.get());
  } else {
    archive_read_support_filter_zstd(reader.get());
    archive_read_support_filter_xz(reader.get());
    archive_read_support_filter_bzip2(reader.get());
    archive_read_support_format_raw(reader.get());
  }

  Feed feed{bytes};
  std::string damage;
  const auto note_damage = [&] {
    if (feed.failure) std::rethrow_exception(feed.failure);
    const char* reason = archive_error_string(reader.get());
    damage = reason != nullptr ? reason : "it is truncated";
  };
  if (archive_read_open(reader.get(), &feed, nullptr, feed_archive, nullptr) != ARCHIVE_OK) note_damage();
  while (damage.empty()) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    if (status < ARCHIVE_WARN) {
      note_damage();
      break;
    }
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    // libarchive returns no data from a read that hits corruption, so read one decoded block at a time.
    std::string_view block;
    Source content([&](char* buffer, std::size_t size) -> std::size_t {
      while (block.empty()) {
        const void* data = nullptr;
        std::size_t length = 0;
        la_int64_t offset = 0;
        const int result = archive_read_data_block(reader.get(), &data, &length, &offset);
        if (result != ARCHIVE_OK && result != ARCHIVE_EOF) note_damage();
        if (result != ARCHIVE_OK) return 0;
        block = std::string_view(static_cast<const char*>(data), length);
      }
      const std::size_t count = block.copy(buffer, size);
      block.remove_prefix(count);
      return count;
    });
    const char* name = archive_entry_pathname(entry);
    member(!has_members ? "" : name != nullptr ? name : "unnamed", content);
  }
  return damage;
}

}  // namespace checkfail
