"""The named ops that differ only in their layouts or their function. `ByLayout` explains the letters."""

from __future__ import annotations

from typing import Any

from rewright.dialects.linalg.named import ByLayout, Named, Pointwise, Pooling, Sliding, SumOfProducts
from rewright.dialects.linalg.scalars import UNARY

_POINTWISE = {
    **{name: name for name in (*UNARY, "add", "sub", "mul", "div", "div_unsigned", "powf", "select")},
    "max": "max_signed",
    "min": "min_signed",
}

# name, loops, then the layout of each operand
_PRODUCTS = """
dot                           k          k k -
matvec                        mk         mk k m
vecmat                        nk         k kn n
batch_matvec                  bmk        bmk bk bm
batch_vecmat                  bnk        bk bkn bn
mmt4d                         mnkijl     mkil nkjl mnij
batch_mmt4d                   bmnkijl    bmkil bnkjl bmnij
quantized_matmul              mnk        mk kn - - mn
quantized_batch_matmul        bmnk       bmk bkn - - bmn
conv_1d                       wW         w W w
conv_2d                       hwHW       hw HW hw
conv_3d                       dhwDHW     dhw DHW dhw
"""

_CONVOLUTIONS = """
conv_1d_nwc_wcf               nwfWc      nwc Wcf nwf
conv_1d_ncw_fcw               nfwcW      ncw fcW nfw
conv_2d_nhwc_hwcf             nhwfHWc    nhwc HWcf nhwf
conv_2d_nhwc_hwcf_q           nhwfHWc    nhwc HWcf - - nhwf
conv_2d_nhwc_fhwc             nhwfHWc    nhwc fHWc nhwf
conv_2d_nhwc_fhwc_q           nhwfHWc    nhwc fHWc - - nhwf
conv_2d_nchw_fchw             nfhwcHW    nchw fcHW nfhw
conv_2d_nchw_fchw_q           nfhwcHW    nchw fcHW - - nfhw
conv_2d_ngchw_fgchw           ngfhwcHW   ngchw fgcHW ngfhw
conv_2d_ngchw_gfchw           ngfhwcHW   ngchw gfcHW ngfhw
conv_2d_ngchw_gfchw_q         ngfhwcHW   ngchw gfcHW - - ngfhw
conv_2d_nhwgc_gfhwc           nhwgfHWc   nhwgc gfHWc nhwgf
conv_2d_nhwgc_gfhwc_q         nhwgfHWc   nhwgc gfHWc - - nhwgf
conv_3d_ndhwc_dhwcf           ndhwfDHWc  ndhwc DHWcf ndhwf
conv_3d_ndhwc_dhwcf_q         ndhwfDHWc  ndhwc DHWcf - - ndhwf
conv_3d_ncdhw_fcdhw           nfdhwcDHW  ncdhw fcDHW nfdhw
depthwise_conv_1d_nwc_wc      nwcW       nwc Wc nwc
depthwise_conv_1d_ncw_cw      nwcW       ncw cW ncw
depthwise_conv_1d_nwc_wcm     nwcmW      nwc Wcm nwcm
depthwise_conv_2d_nhwc_hwc    nhwcHW     nhwc HWc nhwc
depthwise_conv_2d_nhwc_hwc_q  nhwcHW     nhwc HWc - - nhwc
depthwise_conv_2d_nchw_chw    nhwcHW     nchw cHW nchw
depthwise_conv_2d_nhwc_hwcm   nhwcmHW    nhwc HWcm nhwcm
depthwise_conv_2d_nhwc_hwcm_q nhwcmHW    nhwc HWcm - - nhwcm
depthwise_conv_3d_ndhwc_dhwc  ndhwDHWc   ndhwc DHWc ndhwc
depthwise_conv_3d_ncdhw_cdhw  ndhwDHWc   ncdhw cDHW ncdhw
depthwise_conv_3d_ndhwc_dhwcm ndhwmDHWc  ndhwc DHWcm ndhwcm
"""

_POOLS = {"sum": "add", "max": "max_signed", "min": "min_signed"}
_POOLS |= {name: name for name in ("max_unsigned", "min_unsigned")}

# layout: the window, and the pools that have it
_POOLINGS = {
    "nwc": ("W", tuple(_POOLS)),
    "ncw": ("W", ("sum", "max")),
    "nhwc": ("HW", tuple(_POOLS)),
    "nchw": ("HW", ("sum", "max")),
    "ndhwc": ("DHW", ("sum", "max", "min")),
}

OPS: dict[str, type[Named]] = {}
"""The classes by their Python names, such as `Conv2DNhwcHwcf`."""


def _define(name: str, bases: tuple[type[Named], ...], **members: Any) -> None:
    title = "".join(word.upper() if word[0].isdigit() else word.capitalize() for word in name.split("_"))
    members |= {"__doc__": bases[-1].__doc__, "__module__": __package__}
    OPS[title] = type(title, bases, members, name=f"linalg.{name}")


for _name, _function in _POINTWISE.items():
    _define(_name, (Pointwise,), function=_function)
for _base, _rows in ((ByLayout, _PRODUCTS), (Sliding, _CONVOLUTIONS)):
    for _name, _loops, *_layouts in map(str.split, _rows.strip().splitlines()):
        _define(_name, (_base, SumOfProducts), loops=_loops, layouts=tuple(_layouts))
for _layout, (_window, _pools) in _POOLINGS.items():
    for _pool in _pools:
        _shape = {"loops": _layout + _window, "layouts": (_layout, _window, _layout)}
        _define(f"pooling_{_layout}_{_pool}", (Pooling,), function=_POOLS[_pool], **_shape)
