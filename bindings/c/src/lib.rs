//! Throng as a C library.
