# Writes OUTPUT, a source file that defines weft::driver::PluginDigest for the file PLUGIN.

file(SHA256 "${PLUGIN}" digest)
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE "${OUTPUT}"
     "#include \"Config.h\"\nconst char *const weft::driver::PluginDigest = \"${digest}\";\n")
