#include "monitor.h"

#include <dlfcn.h>

#include "device.h"
#include "record.h"

namespace harness {
namespace {

// NVML ships with the driver, and a toolkit may lack its header, so it is opened at run time. These are its constants.
constexpr int kSuccess = 0, kInsufficientSize = 7;
constexpr int kSmClock = 1, kMemoryClock = 2, kDieSensor = 0;
// Hardware slowdown, software and hardware thermal slowdown, and the power brake. The software power cap (0x4) is left
// out: sustained matrix work always sets it.
constexpr unsigned long long kDisturbingReasons = 0x8 | 0x20 | 0x40 | 0x80;

class Nvml {
 public:
  Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
    // CUDA and NVML number devices differently under CUDA_VISIBLE_DEVICES, so the PCI address names the device.
    char address[32];
    CUDA_CHECK(cudaDeviceGetPCIBusId(address, sizeof address, 0));
    if (call("nvmlInit_v2") == kSuccess) call("nvmlDeviceGetHandleByPciBusId_v2", &address[0], &device_);
    if (!found()) print_note("GPU state", "NVML could not be opened, so clocks and throttling were not watched.");
  }

  bool found() const { return device_ != nullptr; }

  template <typename T = unsigned, typename... Args>
  std::optional<double> read(const char* function, Args... args) const {
    T value;
    return call(function, device_, args..., &value) == kSuccess ? std::optional<double>(value) : std::nullopt;
  }

  std::optional<double> temperature() const {
    struct {
      unsigned version;  // its size, and its revision in the top byte
      int sensor, degrees;
    } asked{sizeof asked | 1 << 24, kDieSensor, 0};
    if (call("nvmlDeviceGetTemperatureV", device_, &asked) == kSuccess) return asked.degrees;
    return read("nvmlDeviceGetTemperature", kDieSensor);  // older drivers
  }

  std::optional<double> processes() const {
    unsigned count = 0;  // with no room for the list, NVML gives just its length
    const int status = call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, static_cast<void*>(nullptr));
    return status == kSuccess || status == kInsufficientSize ? std::optional<double>(count) : std::nullopt;
  }

 private:
  template <typename... Args>
  int call(const char* name, Args... args) const {
    void* function = library_ ? dlsym(library_, name) : nullptr;
    return function ? reinterpret_cast<int (*)(Args...)>(function)(args...) : -1;
  }

  void* library_;
  void* device_ = nullptr;
};

}  // namespace

void print_gpu_state(const Params& shape, int round) {
  static const Nvml nvml;
  if (!nvml.found()) return;
  auto reasons = nvml.read<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!reasons) reasons = nvml.read<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");  // older drivers
  const auto milliwatts = nvml.read("nvmlDeviceGetPowerUsage");
  const auto processes = nvml.processes();
  const bool slowed = static_cast<unsigned long long>(reasons.value_or(0)) & kDisturbingReasons;
  Record record("round");
  record.set("params", shape).set("sample", round);
  record.set("sm_clock_mhz", nvml.read("nvmlDeviceGetClockInfo", kSmClock));
  record.set("memory_clock_mhz", nvml.read("nvmlDeviceGetClockInfo", kMemoryClock));
  record.set("temperature_c", nvml.temperature());
  record.set("power_w", milliwatts.value_or(NAN) / 1000).set("throttle_reasons", reasons).set("processes", processes);
  record.set("disturbed", slowed || processes.value_or(0) > 1).print();
}

}  // namespace harness
