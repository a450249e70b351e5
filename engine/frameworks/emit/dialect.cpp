#include "engine/frameworks/emit/dialect.h"

#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::emit {
namespace {

using enum OpCode;

// An op such as sqrt or exp, which has its own name in the library's module, needs no row.

const Dialect kNumPy{.library = Framework::NumPy,
                     .module = "np",
                     .boolName = "bool_",
                     .axisKeyword = "axis",
                     .keepKeyword = "keepdims",
                     .scalar = "$dtype($value)",
                     .fromNumPy = "$value",
                     .ops = {
                         {Relu, {"np.maximum($0, 0)"}},
                         {Sigmoid, {"np.reciprocal(1 + np.exp(np.negative($0)))"}},
                         {Minimum, {"np.minimum(#0, #1)"}},
                         {Maximum, {"np.maximum(#0, #1)"}},
                         {Where, {"np.where($0, #1, #2)"}},
                         {Cast, {"$0.astype($dtype)"}},
                         {Const, {"np.array($value, $dtype)"}},
                         {Fill, {"np.full($shape, $value, $dtype)"}},
                         {Arange, {"np.arange($value, dtype=$dtype)"}},
                         {Sum, {"$0.sum($axis)", "$0.sum($axis, dtype=$dtype)"}},
                         {Mean, {"$0.mean($axis)"}},
                         {Std, {"$0.std($axis)"}},
                         {Min, {"$0.min($axis)"}},
                         {Max, {"$0.max($axis)"}},
                         {ArgMin, {"$0.argmin($axis).astype($dtype)"}},
                         {ArgMax, {"$0.argmax($axis).astype($dtype)"}},
                         {CumSum, {"$0.cumsum($axis)", "$0.cumsum($axis, dtype=$dtype)"}},
                         {Sort, {"np.sort($0, $axis)"}},
                         {Conv2d, {"conv2d($0, $1, $stride, $pads)"}},
                         {Reshape, {"$0.reshape($shape)"}},
                         {Transpose, {"$0.transpose($axes)"}},
                         {Concat, {"np.concatenate($value, $axis)"}},
                         {Update, {"updated($0, $index, #2)"}},
                         {Len, {"np.int32($0.shape[$along])"}},
                         {Stack, {"np.stack($value)"}},
                     }};

const Dialect kJax{.library = Framework::Jax,
                   .module = "jnp",
                   .boolName = "bool_",
                   .axisKeyword = "axis",
                   .keepKeyword = "keepdims",
                   .scalar = "$dtype($value)",
                   .fromNumPy = "jnp.asarray($value)",
                   .ops = {
                       {Relu, {"jax.nn.relu($0)"}},
                       {Sigmoid, {"jax.nn.sigmoid($0)"}},
                       {Minimum, {"jnp.minimum(#0, #1)"}},
                       {Maximum, {"jnp.maximum(#0, #1)"}},
                       {Where, {"jnp.where($0, #1, #2)"}},
                       {Cast, {"$0.astype($dtype)"}},
                       {Const, {"jnp.array($value, $dtype)"}},
                       {Fill, {"jnp.full($shape, $value, $dtype)"}},
                       {Arange, {"jnp.arange($value, dtype=$dtype)"}},
                       {Sum, {"$0.sum($axis)", "$0.sum($axis, dtype=$dtype)"}},
                       {Mean, {"$0.mean($axis)"}},
                       {Std, {"$0.std($axis)"}},
                       {Min, {"$0.min($axis)"}},
                       {Max, {"$0.max($axis)"}},
                       {ArgMin, {"$0.argmin($axis).astype($dtype)"}},
                       {ArgMax, {"$0.argmax($axis).astype($dtype)"}},
                       {CumSum, {"$0.cumsum($axis)", "$0.cumsum($axis, dtype=$dtype)"}},
                       {Sort, {"jnp.sort($0, $axis)"}},
                       {Conv2d,
                        {R"(lax.conv_general_dilated($0, $1, ($stride, $stride), $padding, )"
                         R"(dimension_numbers=("NHWC", "HWIO", "NHWC")))"}},
                       {Reshape, {"$0.reshape($shape)"}},
                       {Transpose, {"$0.transpose($axes)"}},
                       {Concat, {"jnp.concatenate($value, $axis)"}},
                       {Update, {"$0.at[$index].set(#2)"}},
                       {Len, {"jnp.int32(len($0))"}},
                       {Stack, {"jnp.stack($value)"}},
                   }};

const Dialect kTorch{.library = Framework::Torch,
                     .module = "torch",
                     .boolName = "bool",
                     .axisKeyword = "dim",
                     .keepKeyword = "keepdim",
                     .scalar = "torch.tensor($value, dtype=$dtype, $device)",
                     .fromNumPy = "torch.tensor($value, $device)",
                     .ops = {
                         {Minimum, {"torch.minimum($0, $1)"}},
                         {Maximum, {"torch.maximum($0, $1)"}},
                         {Where, {"torch.where($0, #1, #2)"}},
                         {Cast, {"$0.to($dtype)"}},
                         {Const, {"torch.tensor($value, dtype=$dtype, $device)"}},
                         {Fill, {"torch.full($shape, $value, dtype=$dtype, $device)"}},
                         {Arange, {"torch.arange($value, dtype=$dtype, $device)"}},
                         {Sum, {"$0.sum($axis)", "$0.sum($axis, dtype=$dtype)"}},
                         {Mean, {"$0.mean($axis)"}},
                         {Std, {"$0.std($axis, correction=0)"}},
                         {Min, {"$0.amin($axis)"}},
                         {Max, {"$0.amax($axis)"}},
                         {ArgMin, {"$0.argmin($axis).int()"}},
                         {ArgMax, {"$0.argmax($axis).int()"}},
                         {CumSum, {"$0.cumsum($axis)", "$0.cumsum($axis, dtype=$dtype)"}},
                         {Sort, {"$0.sort($axis).values"}},
                         {Conv2d, {"conv2d_nhwc($0, $1, $stride, $pads)"}},
                         {Reshape, {"$0.reshape($shape)"}},
                         {Transpose, {"$0.permute($axes)"}},
                         {Concat, {"torch.cat($value, $axis)"}},
                         {Update, {"$0.index_put(($1[None],), $2)"}},
                         {Len, {"torch.tensor(len($0), dtype=$dtype, $device)"}},
                         {Stack, {"torch.stack($value)"}},
                     }};

const Dialect kTensorFlow{.library = Framework::TensorFlow,
                          .module = "tf",
                          .boolName = "bool",
                          .axisKeyword = "axis",
                          .keepKeyword = "keepdims",
                          .scalar = "tf.constant($value, $dtype)",
                          .fromNumPy = "tf.constant($value)",
                          .ops = {
                              {Relu, {"tf.nn.relu($0)"}},
                              {Log, {"tf.math.log($0)"}},
                              {Minimum, {"tf.minimum($0, #1)"}},
                              {Maximum, {"tf.maximum($0, #1)"}},
                              {Where, {"tf.where($0, $1, #2)"}},
                              {Cast, {"tf.cast($0, $dtype)"}},
                              {Const, {"tf.constant($value, $dtype)"}},
                              {Fill, {"tf.fill($shape, tf.constant($value, $dtype))"}},
                              {Arange, {"tf.range($value, dtype=$dtype)"}},
                              {Sum, {"tf.reduce_sum($0, $axis)"}},
                              {Mean, {"tf.reduce_mean($0, $axis)"}},
                              {Std, {"tf.math.reduce_std($0, $axis)"}},
                              {Min, {"tf.reduce_min($0, $axis)"}},
                              {Max, {"tf.reduce_max($0, $axis)"}},
                              {ArgMin, {"tf.argmin($0, $axis, output_type=$dtype)"}},
                              {ArgMax, {"tf.argmax($0, $axis, output_type=$dtype)"}},
                              {CumSum, {"tf.cumsum($0, $axis)"}},
                              {Sort, {"tf.sort($0, $axis)"}},
                              {Conv2d, {"tf.nn.conv2d($0, $1, $stride, $padding)"}},
                              {Reshape, {"tf.reshape($0, $shape)"}},
                              {Transpose, {"tf.transpose($0, $axes)"}},
                              {Concat, {"tf.concat($value, $axis)"}},
                              {Gather, {"tf.gather($0, $index)"}},
                              {Update, {"tf.tensor_scatter_nd_update($0, [[$index]], [$value])"}},
                              {Len, {"tf.shape($0)[0]"}},
                              {Mask, {"tf.boolean_mask($0, $1)"}},
                              {Stack, {"tf.stack($value)"}},
                          }};

} // namespace

std::string Dialect::dtype(DType type) const {
    return fmt::format("{}.{}", module, type == DType::Bool ? boolName : dtypeName(type));
}

const Dialect& dialectOf(Framework framework) {
    switch (framework) {
    case Framework::TensorFlow:
        return kTensorFlow;
    case Framework::Jax:
        return kJax;
    case Framework::Torch:
        return kTorch;
    default:
        return kNumPy;
    }
}

Expr fillIn(std::string_view pattern, const Words& words) {
    std::string text;
    while (!pattern.empty()) {
        const std::size_t start = std::min(pattern.find_first_of("$#"), pattern.size());
        text += pattern.substr(0, start);
        pattern.remove_prefix(start);
        if (pattern.empty()) {
            break;
        }
        const std::string name(pattern.begin(), std::find_if_not(pattern.begin() + 1, pattern.end(), isNamePart));
        const Expr& word = words.at(name);
        pattern.remove_prefix(name.size());
        text += pattern.starts_with('.') || pattern.starts_with('[') ? word.atom() : word.argument();
        if (word.text.empty() && pattern.starts_with(", ")) {
            pattern.remove_prefix(2);
        } else if (word.text.empty() && text.ends_with(", ")) {
            text.resize(text.size() - 2);
        }
    }
    return {text};
}

} // namespace opscope::emit
