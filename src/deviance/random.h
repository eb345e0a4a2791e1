// Reproducible random-number streams for the samplers.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace locusbayes {

enum class Side : std::uint32_t { kBaseline, kWithFactor };
enum class Purpose : std::uint32_t { kPilot, kProposals, kWalk };

// Streams are keyed by seed, side and chain, and never by thread.
struct RunPlan {
  std::size_t chains;
  std::size_t length;  // draws kept from each chain
  std::uint32_t seed;
  Side side;

  std::size_t draws() const { return chains * length; }
};

// The standard fixes this engine and its seeding, but not its distributions,
// so those are written here to give the same draws on every platform.
class Random {
 public:
  Random(const RunPlan& plan, Purpose purpose, std::size_t chain) {
    std::seed_seq key{plan.seed, static_cast<std::uint32_t>(plan.side),
                      static_cast<std::uint32_t>(purpose),
                      static_cast<std::uint32_t>(chain)};
    engine_.seed(key);
  }

  // Strictly between 0 and 1.
  double uniform() {
    return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52;
  }

  double log_uniform() { return std::log(uniform()); }

  // Marsaglia's polar method, which yields two at a time.
  double normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    while (true) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double radius = x * x + y * y;
      if (radius >= 1) continue;
      const double scale = std::sqrt(-2 * std::log(radius) / radius);
      spare_ = y * scale;
      return x * scale;
    }
  }

 private:
  std::mt19937_64 engine_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace locusbayes
