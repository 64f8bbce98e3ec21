// A family's variants by name. Each adds itself, so a binary holds those whose files are linked into it.
#pragma once

#include <functional>
#include <map>

#include "workload.h"

namespace harness {

/** Declare one at namespace scope to add a variant to the binary. */
template <typename Variant, typename Shape>
struct Registration {
  using Factory = std::function<std::unique_ptr<Variant>(const Shape&, const Params& settings)>;

  /** `settings_to_check` are those that `check BUNDLE` tries. */
  Registration(const std::string& variant, std::vector<Params> settings_to_check, Factory make)
      : settings_to_check(std::move(settings_to_check)), make(std::move(make)) {
    all()[variant] = this;
  }

  static std::map<std::string, const Registration*>& all() {
    static std::map<std::string, const Registration*> variants;
    return variants;
  }

  static std::unique_ptr<Variant> create(const Job& job, const Shape& shape) {
    const auto found = all().find(job.variant);
    if (found == all().end()) throw BadInput("this binary has no variant named " + job.variant);
    return found->second->make(shape, job.settings);
  }

  static std::vector<Job> jobs_to_check() {
    std::vector<Job> jobs;
    for (const auto& [variant, registration] : all()) {
      for (const Params& settings : registration->settings_to_check) jobs.push_back({variant, settings});
    }
    return jobs;
  }

  std::vector<Params> settings_to_check;
  Factory make;
};

}  // namespace harness
