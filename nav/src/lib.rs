//! Navigation meshes: baking, links, carving, queries and route search.
