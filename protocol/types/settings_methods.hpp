// Keys, headers and other secrets pass through none of these.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct SettingsText {
  std::string text;                   // JSON, as people write it.
  std::vector<std::string> withheld;  // The secrets that were left out.
};
BOOST_DESCRIBE_STRUCT(SettingsText, (), (text, withheld))

// Gives what holds in a folder, with defaults and without secrets.
struct GetSetting {
  static constexpr std::string_view name = "_tenon/config/get";
  using Result = SettingsText;
  std::string cwd;
  std::optional<std::string> key;  // As in limits.cost. Absent for all.
  std::optional<std::string> profile;
};
BOOST_DESCRIBE_STRUCT(GetSetting, (), (cwd, key, profile))

// Changes or removes a setting, and keeps the file's comments.
struct SetSetting {
  static constexpr std::string_view name = "_tenon/config/set";
  std::string key;
  std::optional<std::string> value;    // JSON, or plain text. Absent to remove the setting.
  std::optional<std::string> profile;  // To change the user's file under this profile.
  std::optional<std::string> project;  // To change this folder's file.
};
BOOST_DESCRIBE_STRUCT(SetSetting, (), (key, value, profile, project))

// Gives the user's own settings, without secrets.
struct ExportSettings {
  static constexpr std::string_view name = "_tenon/config/export";
  using Result = SettingsText;
};
BOOST_DESCRIBE_STRUCT(ExportSettings, (), ())

// Lays settings over the user's own: all, or none. The result's text has a line for each that changed.
struct ImportSettings {
  static constexpr std::string_view name = "_tenon/config/import";
  using Result = SettingsText;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(ImportSettings, (), (text))

// Gives a JSON Schema of the settings.
struct SettingsSchema {
  static constexpr std::string_view name = "_tenon/config/schema";
  using Result = SettingsText;
};
BOOST_DESCRIBE_STRUCT(SettingsSchema, (), ())

}  // namespace tenon::method
