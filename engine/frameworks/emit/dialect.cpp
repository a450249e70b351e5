#include "engine/frameworks/emit/dialect.h"

#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::emit {
namespace {

// An op such as sqrt or exp, which has its own name in the library's module, needs no row.

/// JAX's arrays have the methods of NumPy's.
std::map<OpCode, Spelling> withArrayMethods(std::map<OpCode, Spelling> ops) {
    ops.insert({
        {OpCode::Cast, {"$0.astype($dtype)"}},
        {OpCode::Sum, {"$0.sum($axis)", "$0.sum($axis, dtype=$dtype)"}},
        {OpCode::Mean, {"$0.mean($axis)"}},
        {OpCode::Std, {"$0.std($axis)"}},
        {OpCode::Min, {"$0.min($axis)"}},
        {OpCode::Max, {"$0.max($axis)"}},
        {OpCode::ArgMin, {"$0.argmin($axis).astype($dtype)"}},
        {OpCode::ArgMax, {"$0.argmax($axis).astype($dtype)"}},
        {OpCode::CumSum, {"$0.cumsum($axis)", "$0.cumsum($axis, dtype=$dtype)"}},
        {OpCode::Reshape, {"$0.reshape($shape)"}},
        {OpCode::Transpose, {"$0.transpose($axes)"}},
    });
    return ops;
}

const Dialect kNumPy{.library = Framework::NumPy,
                     .module = "np",
                     .boolName = "bool_",
                     .axisKeyword = "axis",
                     .keepKeyword = "keepdims",
                     .scalar = "$dtype($value)",
                     .fromNumPy = "$value",
                     .ops = withArrayMethods({
                         {OpCode::Relu, {"np.maximum($0, 0)"}},
                         {OpCode::Sigmoid, {"np.reciprocal(1 + np.exp(np.negative($0)))"}},
                         {OpCode::Minimum, {"np.minimum(#0, #1)"}},
                         {OpCode::Maximum, {"np.maximum(#0, #1)"}},
                         {OpCode::Where, {"np.where($0, #1, #2)"}},
                         {OpCode::Const, {"np.array($value, $dtype)"}},
                         {OpCode::Fill, {"np.full($shape, $value, $dtype)"}},
                         {OpCode::Arange, {"np.arange($value, dtype=$dtype)"}},
                         {OpCode::Sort, {"np.sort($0, $axis)"}},
                         {OpCode::Conv2d, {"conv2d($0, $1, $stride, $pads)"}},
                         {OpCode::Concat, {"np.concatenate($value, $axis)"}},
                         {OpCode::Update, {"updated($0, $index, #2)"}},
                         {OpCode::Len, {"np.int32($0.shape[$along])"}},
                         {OpCode::Stack, {"np.stack($value)"}},
                     })};

const Dialect kJax{.library = Framework::Jax,
                   .module = "jnp",
                   .boolName = "bool_",
                   .axisKeyword = "axis",
                   .keepKeyword = "keepdims",
                   .scalar = "$dtype($value)",
                   .fromNumPy = "jnp.asarray($value)",
                   .ops = withArrayMethods({
                       {OpCode::Relu, {"jax.nn.relu($0)"}},
                       {OpCode::Sigmoid, {"jax.nn.sigmoid($0)"}},
                       {OpCode::Minimum, {"jnp.minimum(#0, #1)"}},
                       {OpCode::Maximum, {"jnp.maximum(#0, #1)"}},
                       {OpCode::Where, {"jnp.where($0, #1, #2)"}},
                       {OpCode::Const, {"jnp.array($value, $dtype)"}},
                       {OpCode::Fill, {"jnp.full($shape, $value, $dtype)"}},
                       {OpCode::Arange, {"jnp.arange($value, dtype=$dtype)"}},
                       {OpCode::Sort, {"jnp.sort($0, $axis)"}},
                       {OpCode::Conv2d,
                        {R"(lax.conv_general_dilated($0, $1, ($stride, $stride), $padding, )"
                         R"(dimension_numbers=("NHWC", "HWIO", "NHWC")))"}},
                       {OpCode::Concat, {"jnp.concatenate($value, $axis)"}},
                       {OpCode::Update, {"$0.at[$index].set(#2)"}},
                       {OpCode::Len, {"jnp.int32(len($0))"}},
                       {OpCode::Stack, {"jnp.stack($value)"}},
                   })};

const Dialect kTorch{.library = Framework::Torch,
                     .module = "torch",
                     .boolName = "bool",
                     .axisKeyword = "dim",
                     .keepKeyword = "keepdim",
                     .scalar = "torch.tensor($value, dtype=$dtype, $device)",
                     .fromNumPy = "torch.tensor($value, $device)",
                     .ops = {
                         {OpCode::Minimum, {"torch.minimum($0, $1)"}},
                         {OpCode::Maximum, {"torch.maximum($0, $1)"}},
                         {OpCode::Where, {"torch.where($0, #1, #2)"}},
                         {OpCode::Cast, {"$0.to($dtype)"}},
                         {OpCode::Const, {"torch.tensor($value, dtype=$dtype, $device)"}},
                         {OpCode::Fill, {"torch.full($shape, $value, dtype=$dtype, $device)"}},
                         {OpCode::Arange, {"torch.arange($value, dtype=$dtype, $device)"}},
                         {OpCode::Sum, {"$0.sum($axis)", "$0.sum($axis, dtype=$dtype)"}},
                         {OpCode::Mean, {"$0.mean($axis)"}},
                         {OpCode::Std, {"$0.std($axis, correction=0)"}},
                         {OpCode::Min, {"$0.amin($axis)"}},
                         {OpCode::Max, {"$0.amax($axis)"}},
                         {OpCode::ArgMin, {"$0.argmin($axis).int()"}},
                         {OpCode::ArgMax, {"$0.argmax($axis).int()"}},
                         {OpCode::CumSum, {"$0.cumsum($axis)", "$0.cumsum($axis, dtype=$dtype)"}},
                         {OpCode::Sort, {"$0.sort($axis).values"}},
                         {OpCode::Conv2d, {"conv2d_nhwc($0, $1, $stride, $pads)"}},
                         {OpCode::Reshape, {"$0.reshape($shape)"}},
                         {OpCode::Transpose, {"$0.permute($axes)"}},
                         {OpCode::Concat, {"torch.cat($value, $axis)"}},
                         {OpCode::Update, {"$0.index_put(($1[None],), $2)"}},
                         {OpCode::Len, {"torch.tensor(len($0), dtype=$dtype, $device)"}},
                         {OpCode::Stack, {"torch.stack($value)"}},
                     }};

const Dialect kTensorFlow{.library = Framework::TensorFlow,
                          .module = "tf",
                          .boolName = "bool",
                          .axisKeyword = "axis",
                          .keepKeyword = "keepdims",
                          .scalar = "tf.constant($value, $dtype)",
                          .fromNumPy = "tf.constant($value)",
                          .ops = {
                              {OpCode::Relu, {"tf.nn.relu($0)"}},
                              {OpCode::Log, {"tf.math.log($0)"}},
                              {OpCode::Minimum, {"tf.minimum($0, #1)"}},
                              {OpCode::Maximum, {"tf.maximum($0, #1)"}},
                              {OpCode::Where, {"tf.where($0, $1, #2)"}},
                              {OpCode::Cast, {"tf.cast($0, $dtype)"}},
                              {OpCode::Const, {"tf.constant($value, $dtype)"}},
                              {OpCode::Fill, {"tf.fill($shape, tf.constant($value, $dtype))"}},
                              {OpCode::Arange, {"tf.range($value, dtype=$dtype)"}},
                              {OpCode::Sum, {"tf.reduce_sum($0, $axis)"}},
                              {OpCode::Mean, {"tf.reduce_mean($0, $axis)"}},
                              {OpCode::Std, {"tf.math.reduce_std($0, $axis)"}},
                              {OpCode::Min, {"tf.reduce_min($0, $axis)"}},
                              {OpCode::Max, {"tf.reduce_max($0, $axis)"}},
                              {OpCode::ArgMin, {"tf.argmin($0, $axis, output_type=$dtype)"}},
                              {OpCode::ArgMax, {"tf.argmax($0, $axis, output_type=$dtype)"}},
                              {OpCode::CumSum, {"tf.cumsum($0, $axis)"}},
                              {OpCode::Sort, {"tf.sort($0, $axis)"}},
                              {OpCode::Conv2d, {"tf.nn.conv2d($0, $1, $stride, $padding)"}},
                              {OpCode::Reshape, {"tf.reshape($0, $shape)"}},
                              {OpCode::Transpose, {"tf.transpose($0, $axes)"}},
                              {OpCode::Concat, {"tf.concat($value, $axis)"}},
                              {OpCode::Gather, {"tf.gather($0, $index)"}},
                              {OpCode::Update, {"tf.tensor_scatter_nd_update($0, [[$index]], [$value])"}},
                              {OpCode::Len, {"tf.shape($0)[0]"}},
                              {OpCode::Mask, {"tf.boolean_mask($0, $1)"}},
                              {OpCode::Stack, {"tf.stack($value)"}},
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
