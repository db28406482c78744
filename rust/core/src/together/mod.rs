//! Who met, and who travelled together.
