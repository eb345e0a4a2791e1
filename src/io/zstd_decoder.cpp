#include "io/zstd_decoder.h"

#include <cstdlib>
#include <cstring>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace locusbayes {
namespace {

constexpr const char* kLibraryPaths[] = {
#if defined(_WIN32)
    "libzstd.dll", "zstd.dll"
#elif defined(__APPLE__)
    "libzstd.1.dylib", "/opt/homebrew/lib/libzstd.1.dylib",
    "/usr/local/lib/libzstd.1.dylib", "/opt/local/lib/libzstd.1.dylib"
#else
    "libzstd.so.1", "libzstd.so"
#endif
};

}  // namespace

ZstdDecoder::ZstdDecoder() {
  const char* configured_path = std::getenv("LOCUSBAYES_ZSTD_LIBRARY");
  if (configured_path != nullptr && *configured_path != '\0') {
    load(configured_path);
    return;
  }
  for (const char* path : kLibraryPaths) {
    if (!is_loaded()) load(path);
  }
}

void ZstdDecoder::load(const char* path) {
#ifdef _WIN32
  const HMODULE library = LoadLibraryA(path);
  if (library == nullptr) return;
  library_.reset(library, FreeLibrary);
  const FARPROC symbol = GetProcAddress(library, "ZSTD_decompress");
#else
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return;
  library_.reset(library, dlclose);
  const void* symbol = dlsym(library, "ZSTD_decompress");
#endif
  // A cast between these pointer types is not portable.
  static_assert(sizeof symbol == sizeof decompress_);
  std::memcpy(&decompress_, &symbol, sizeof decompress_);
}

}  // namespace locusbayes
