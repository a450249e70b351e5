#pragma once

namespace opscope {

/// The chance that Student's t with this many degrees of freedom, 1 or more, lies further from 0 than `t`.
double studentTwoTails(double t, int degrees);
/// The t at which that chance is `chance`.
double studentQuantile(double chance, int degrees);

} // namespace opscope
