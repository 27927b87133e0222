find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

carom_sources(sources .)
carom_library(carom_output renderer ${sources})
target_compile_definitions(carom_output PRIVATE CAROM_VERSION="${PROJECT_VERSION}")
target_link_libraries(carom_output PUBLIC carom_renderer carom_encode PRIVATE Threads::Threads ZLIB::ZLIB)
carom_precompile(carom_output <filesystem> <fmt/core.h>)
