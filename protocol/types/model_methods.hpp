// The methods behind `tenon models`.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct ModelInfo {
  std::string name;
  std::optional<std::int64_t> context;          // Absent while only a local server could say, by loading the model.
  std::optional<std::int64_t> largest_context;  // The most that it could take, while that is absent.
  std::optional<double> input_price;            // In US dollars per million tokens.
  std::optional<double> output_price;
  std::vector<std::string> abilities;
  bool is_default = false;
  std::optional<std::string> note;  // What to know before choosing it.
};
BOOST_DESCRIBE_STRUCT(ModelInfo, (),
                      (name, context, largest_context, input_price, output_price, abilities, is_default, note))

// Lists the models that this connection can use. Without `provider` or `all`, long lists are shortened.
struct ListModels {
  static constexpr std::string_view name = "_tenon/models/list";
  std::optional<std::string> provider;
  bool all = false;
  struct Result {
    std::vector<ModelInfo> models;
    int left_out = 0;
    std::vector<std::string> problems;
    std::map<std::string, std::string> addresses;  // Of the providers that answered.
    bool must_choose = false;  // A session that has no model should offer these, and not leave the choice to tenon.
  };
};
BOOST_DESCRIBE_STRUCT(ListModels, (), (provider, all))
BOOST_DESCRIBE_STRUCT(ListModels::Result, (), (models, left_out, problems, addresses, must_choose))

// Downloads the catalogue of windows, prices and abilities.
struct RefreshModels {
  static constexpr std::string_view name = "_tenon/models/refresh";
  struct Result {
    int models = 0;
    int providers = 0;
    std::vector<std::string> problems;  // With the providers' own lists.
  };
};
BOOST_DESCRIBE_STRUCT(RefreshModels, (), ())
BOOST_DESCRIBE_STRUCT(RefreshModels::Result, (), (models, providers, problems))

// One model's result during `_tenon/models/check`, as soon as it is known.
struct ModelVerdict {
  static constexpr std::string_view name = "_tenon/models/verdict";
  std::string model;
  bool answers = false;
  bool calls_tools = false;
  double seconds = 0;
  std::optional<double> cost;
  std::optional<std::string> problem;
};
BOOST_DESCRIBE_STRUCT(ModelVerdict, (), (model, answers, calls_tools, seconds, cost, problem))

// Finds out which models answer and call tools, with one tiny paid request each.
struct CheckModels {
  static constexpr std::string_view name = "_tenon/models/check";
  std::vector<std::string> names;  // Of models or providers.
  bool all = false;
  struct Result {
    std::vector<ModelVerdict> verdicts;
  };
};
BOOST_DESCRIBE_STRUCT(CheckModels, (), (names, all))
BOOST_DESCRIBE_STRUCT(CheckModels::Result, (), (verdicts))

// Downloads a model to this machine, and sends `_tenon/models/progress` meanwhile.
struct PullModel {
  static constexpr std::string_view name = "_tenon/models/pull";
  std::string model;
};
BOOST_DESCRIBE_STRUCT(PullModel, (), (model))

// How far `_tenon/models/pull` has come.
struct PullProgress {
  static constexpr std::string_view name = "_tenon/models/progress";
  std::string status;
  std::int64_t done = 0;  // In bytes, as is the total, which is 0 for a step that downloads nothing.
  std::int64_t total = 0;
};
BOOST_DESCRIBE_STRUCT(PullProgress, (), (status, done, total))

// Deletes a downloaded model.
struct RemoveModel {
  static constexpr std::string_view name = "_tenon/models/remove";
  std::string model;
};
BOOST_DESCRIBE_STRUCT(RemoveModel, (), (model))

}  // namespace tenon::method
