#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "protocol/presets/presets.hpp"
#include "renderer/encode/live_encoder.hpp"
#include "renderer/engine/gl/diagnosis.hpp"
#include "renderer/engine/machine.hpp"
#include "renderer/output/codec.hpp"
#include "renderer/playback/playback.hpp"
#include "server/cli/console.hpp"
#include "server/cli/engine_flags.hpp"
#include "server/cli/subcommands.hpp"

namespace carom::cli {
namespace {

void finding(std::string_view subject, const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); subject = "") print(fmt::format("  {:<12}{}\n", subject, line));
}

void advice(const std::string& text) { finding("", text); }

void examine_devices() {
  print("\nOpenGL devices\n");
  const std::vector<DeviceReport> devices = survey_devices();
  for (int number = 0; const DeviceReport& device : devices) {
    finding(fmt::format("{} {}", number++, device.software ? "software" : "GPU"),
            fmt::format("{}: {}", device.name, device.fault.empty() ? "works" : "does not work: " + device.fault));
  }
  if (devices.empty()) {
    finding("none", "EGL lists no device, so --engine gl cannot run.");
    advice("For one in software: apt install libegl1 libegl-mesa0 libgl1-mesa-dri");
  }
  if (std::ranges::any_of(devices,
                          [](const DeviceReport& device) { return !device.software && device.fault.empty(); })) {
    return;
  }
  finding("no GPU", gl::explain_missing_gpu());
}

// Two frames of the first preset must differ.
void draw_something(const Engine& engine) {
  Playback playback(engine, presets().front().scene);
  Frame before({.size = {64, 64}}), after(before.format);
  playback.draw(before);
  playback.seek(std::chrono::seconds{1});
  playback.draw(after);
  if (before.pixels == after.pixels) throw Error(ErrorCode::failed, "its picture does not move");
}

// Returns whether the engine that would be used works.
bool examine_engines(EngineOptions options) {
  print("\nEngines\n");
  const EngineOptions asked = options;
  std::vector<std::string> working;
  for (const EngineChoice choice : {EngineChoice::cpu, EngineChoice::gl}) {
    const std::string name = choice == EngineChoice::cpu ? "cpu" : "gl";
    options.choice = choice;
    try {
      const Engine engine(options);
      draw_something(engine);
      finding(name, "works, on " + engine.device());
      working.push_back(name);
    } catch (const Error& error) {
      finding(name, fmt::format("does not work: {}", error.what()));
    }
  }
  const Engine engine(asked);
  finding("in use", fmt::format("{}, because {}", engine.name(), engine.reason()));
  finding("budget", fmt::format("{} threads on {} cores, and {} of {} for a scene", engine.threads(), usable_cores(),
                                readable_bytes(engine.memory_budget()), readable_bytes(usable_memory())));
  return std::ranges::count(working, engine.name()) > 0;
}

std::optional<int> cuda_device_of(const EngineOptions& options) {
  try {
    return Engine(options).cuda_device();
  } catch (const Error&) {
    return std::nullopt;  // The section on engines says why.
  }
}

// Returns whether every format can be written.
bool examine_encoders(std::optional<int> cuda_device) {
  print("\nEncoders\n");
  bool all_work = true;
  std::vector<std::string_view> built_in;
  for (const FormatTraits& format : formats()) {
    if (format.codec != FormatTraits::Codec::ffmpeg) {
      built_in.push_back(format.name);
      continue;
    }
    const std::string fault = try_ffmpeg_encoder(format_named(format.name).value());
    finding(format.name,
            fmt::format("{} {}", format.ffmpeg.title, fault.empty() ? "works" : "does not work: " + fault));
    if (!fault.empty()) advice("Use an FFmpeg that was built with it, as Debian's and Ubuntu's are.");
    all_work = all_work && fault.empty();
  }
  finding("built in", fmt::format("{} and {}", fmt::join(built_in.begin(), built_in.end() - 1, ", "), built_in.back()));
  if (const std::string fault = nvenc_fault(cuda_device); fault.empty()) {
    finding("NVENC", "works, so live H.264 is encoded on the GPU");
  } else {
    finding("NVENC", "does not work: " + fault);
    advice("Live H.264 uses libx264.\n" + gl::explain_missing_nvenc());
  }
  return all_work;
}

void doctor(const Arguments& arguments) {
  print("carom " CAROM_VERSION "\n");
  examine_devices();
  const bool encoders_work = examine_encoders(cuda_device_of(engine_options(arguments)));
  const bool engine_works = examine_engines(engine_options(arguments));
  if (!encoders_work || !engine_works) throw Error(ErrorCode::failed, "something that Carom needs does not work");
}

}  // namespace

Subcommand doctor_command() {
  return {.name = "doctor",
          .summary = "Tries this machine's GPUs, engines and encoders, and says how to mend what fails.",
          .flags = engine_flags(),
          .examples = {"carom doctor"},
          .run = doctor};
}

}  // namespace carom::cli
