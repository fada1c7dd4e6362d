"""Prints hwloc's XML for a host with two packages, each with one of the given CPUs.

The stand-in's cuda:1 is attached to the first, and its cuda:0 to the second.
"""

import sys


def mask(bits: int) -> str:
    words = range((bits.bit_length() + 31) // 32)
    return ",".join(f"0x{bits >> 32 * word & 0xFFFFFFFF:08x}" for word in reversed(words))


def sets(cpus: int) -> str:
    return (
        f'cpuset="{mask(cpus)}" complete_cpuset="{mask(cpus)}" nodeset="0x1" complete_nodeset="0x1"'
    )


def package(number: int, cpu: int, bus: int) -> str:
    own = sets(1 << cpu)
    return f"""<object type="Package" os_index="{number}" {own}>
  <object type="Core" os_index="{number}" {own}><object type="PU" os_index="{cpu}" {own}/></object>
  <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[{bus:02x}-{bus:02x}]">
    <object type="PCIDev" pci_busid="0000:{bus:02x}:00.0"
            pci_type="0302 [10de:0001] [10de:0001] a1" pci_link_speed="0.0"/>
  </object>
</object>"""


first, second = map(int, sys.argv[1:])
both = sets(1 << first | 1 << second)
print(
    f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
<object type="Machine" os_index="0" {both}>
<object type="NUMANode" os_index="0" {both}/>
{package(0, first, 2)}
{package(1, second, 1)}
</object>
</topology>""".replace("\n            ", " ")
)
