// The options that a checkpoint has. On a resume, one that is left out is as it was.
#pragma once

#include <freshet/group.hpp>
#include <freshet/options.hpp>

#include "io/checkpoint/manifest.hpp"

namespace freshet {

// Collective. That of the checkpoint which the run is to go on from. Nothing if there is none, or if it is
// damaged, which the resume will say.
std::optional<Manifest> peek_at_checkpoint(Group& group, RunOptions const& options);

// For Manifest::options.
std::string options_to_store(RunOptions const& options);
// Fills in those that are left out.
void take_stored_options(Manifest const& manifest, RunOptions& options);

}  // namespace freshet
