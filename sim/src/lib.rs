//! Very large, deterministic crowds of NavMeshAgents.
