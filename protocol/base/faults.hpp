#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "protocol/base/error.hpp"
#include "protocol/base/limits.hpp"

namespace carom {

// Gathers faults, so that a user can mend them all at once. Past kMaxFaults it throws, which also ends the work.
class Faults {
 public:
  void add(std::string pointer, std::string detail) { add(Fault{std::move(pointer), std::move(detail)}); }

  void add(Fault fault) {
    if (faults_.size() == kMaxFaults) {
      faults_.push_back({"", "there are more faults than these " + std::to_string(kMaxFaults)});
      throw_if_any();
    }
    faults_.push_back(std::move(fault));
  }

  // Faults whose pointers start from `pointer`.
  void add(const std::string& pointer, const std::vector<Fault>& faults) {
    for (const Fault& fault : faults) add(Fault{pointer + fault.pointer, fault.detail, fault.column});
  }

  // Runs `step`, and keeps the faults that it throws, which start from `pointer`.
  template <class Step>
  void collect(const std::string& pointer, const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      add(pointer, error.faults().empty() ? std::vector{Fault{"", error.what()}} : error.faults());
    }
  }

  const std::vector<Fault>& all() const { return faults_; }
  std::size_t count() const { return faults_.size(); }

  void throw_if_any() const {
    if (!faults_.empty()) throw Error(faults_);
  }

 private:
  std::vector<Fault> faults_;
};

}  // namespace carom
