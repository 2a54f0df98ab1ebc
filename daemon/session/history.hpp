#pragma once

#include "providers/format.hpp"

namespace tenon::session {

// The log as one model is sent it, under one prefix.
class History {
 public:
  History(providers::Model model, const Prefix& prefix, Seq prefix_seq, std::string_view session);

  const providers::Model& model() const { return model_; }
  void add(Seq seq, const Entry& entry);
  providers::Request request() { return encoder_->request(); }

 private:
  providers::Model model_;
  Seq prefix_seq_;
  std::unique_ptr<providers::Encoder> encoder_;
};

}  // namespace tenon::session
