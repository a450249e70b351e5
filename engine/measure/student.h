#pragma once

namespace opscope {

/// Student's t, with 1 or more degrees of freedom, lies further from 0 than this with the given chance.
double studentQuantile(double chance, int degrees);

} // namespace opscope
