#pragma once

#include <algorithm>
#include <cmath>

namespace opscope {

/// Chooses the number of threads of a map from the times of its recent elements. By Little's law, it takes as many as
/// the body is times slower than the slower of its input and its consumer.
class ParallelTuner {
public:
    explicit ParallelTuner(int mostThreads) : m_mostThreads(mostThreads) {}

    void noteInput(double ns) { blend(m_inputNs, ns); }
    void noteBody(double ns) { blend(m_bodyNs, ns); }
    void noteConsumer(double ns) { blend(m_consumerNs, ns); }

    int threads() const {
        // No element passes between threads faster than this, so a shorter body gains nothing from a second thread.
        constexpr double kHandOverNs = 2000;
        const double wanted = std::ceil(m_bodyNs / std::max({m_inputNs, m_consumerNs, kHandOverNs}));
        return static_cast<int>(std::clamp(wanted, 1.0, static_cast<double>(m_mostThreads)));
    }

private:
    static void blend(double& mean, double sample) {
        constexpr double kWeightOfNewest = 0.125;
        mean = mean == 0 ? sample : mean + kWeightOfNewest * (sample - mean);
    }

    int m_mostThreads;
    double m_inputNs = 0;
    double m_bodyNs = 0;
    double m_consumerNs = 0;
};

} // namespace opscope
