//! Programs that depend on `clbind`, built with cargo as a user builds them.

mod compile_fail;
mod documentation;
mod features;
mod loading;
mod owned;
