//! Prints the hashes that the same scene must give in C, C# and Godot.

mod scene;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", scene::hashes()?);
    Ok(())
}
