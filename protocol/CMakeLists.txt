# Three targets, so that a client links no TLS.
tenon_library(tenon_types types Boost::json lib::fmt lib::utf8proc lib::xxhash Threads::Threads)
set_source_files_properties(types/version.cpp PROPERTIES COMPILE_DEFINITIONS TENON_VERSION="${PROJECT_VERSION}")

tenon_library(tenon_rpc rpc tenon_types)

tenon_library(tenon_net net tenon_types Boost::url OpenSSL::SSL)
