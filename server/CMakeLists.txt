# scripts/build unpacks Boost there if the system has another version, which the package would conflict with.
find_package(Boost 1.81 REQUIRED CONFIG HINTS ${PROJECT_SOURCE_DIR}/build/boost/usr)
find_package(CURL 7.87 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PostgreSQL 12 REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
# Its CMake package would also demand the web server that it can expose metrics with.
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

carom_sources(sources access http jobs live routes runtime storage)
carom_library(carom_server server ${sources} serve.cpp thumbnails.cpp work.cpp)
# They are applied in the order of their names. One that has been released is never changed: add the next.
foreach(dialect sqlite postgres)
  file(GLOB migrations CONFIGURE_DEPENDS storage/sql/migrations/${dialect}/*.sql)
  carom_embed(carom_server ${dialect}_migrations ${CMAKE_CURRENT_SOURCE_DIR}/storage/sql/migrations ${migrations})
endforeach()
carom_embed(carom_server api_page_files ${CMAKE_CURRENT_SOURCE_DIR}/routes ${CMAKE_CURRENT_SOURCE_DIR}/routes/docs.css)
target_compile_definitions(carom_server PRIVATE CAROM_VERSION="${PROJECT_VERSION}" ZLIB_CONST)
target_link_libraries(carom_server
  PUBLIC carom_output Threads::Threads
  PRIVATE carom_web_client Boost::headers CURL::libcurl OpenSSL::Crypto PostgreSQL::PostgreSQL spdlog::spdlog SQLite::SQLite3 ZLIB::ZLIB)
target_link_libraries(carom_server PRIVATE PkgConfig::PROMETHEUS pugixml::pugixml)
# It only passes work on, and builds in half the time when optimised lightly.
target_compile_options(carom_server PRIVATE -Og)
carom_precompile(carom_server <condition_variable> <filesystem> <mutex> <thread> <fmt/core.h> <nlohmann/json.hpp>)
# At that level GCC 12 takes a new std::stop_source for uninitialised.
target_compile_options(carom_server PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_subdirectory(cli)
