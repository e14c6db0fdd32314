//! SIMD ORCA collision avoidance for very large crowds.
