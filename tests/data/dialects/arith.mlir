func.func @constants() {
  %0 = arith.constant true
  %1 = arith.constant false
  %2 = arith.constant -7 : i32
  %3 = arith.constant 255 : i8
  %4 = arith.constant 3 : index
  %5 = arith.constant {note} 340282366920938463463374607431768211455 : i129
  %6 = arith.constant 1.5 : f16
  %7 = arith.constant 0x7FC00000 : f32
  %8 = arith.constant dense<1> : vector<[4]xi8>
  %9 = arith.constant dense<[1.0, -0.0]> : tensor<2xf64>
  %10 = arith.constant dense<[1, 200]> : tensor<2xui8>
  %11 = arith.constant dense<2> : memref<3xi32>
  %12 = arith.constant sparse<[[0, 1]], [5]> : tensor<2x2xi32>
  return
}

func.func @integers(%a: i32, %b: i32, %v: vector<[4]xi8>, %t: tensor<?x2xi64>, %i: index) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.subi %v, %v : vector<[4]xi8>
  %2 = arith.muli %t, %t : tensor<?x2xi64>
  %3 = arith.divsi %i, %i : index
  %4 = arith.divui %a, %b : i32
  %5 = arith.ceildivsi %v, %v : vector<[4]xi8>
  %6 = arith.ceildivui %t, %t : tensor<?x2xi64>
  %7 = arith.floordivsi %i, %i : index
  %8 = arith.remsi %a, %b : i32
  %9 = arith.remui %v, %v : vector<[4]xi8>
  %10 = arith.andi %t, %t : tensor<?x2xi64>
  %11 = arith.ori %i, %i : index
  %12 = arith.xori %a, %b : i32
  %13 = arith.maxsi %v, %v : vector<[4]xi8>
  %14 = arith.maxui %t, %t : tensor<?x2xi64>
  %15 = arith.minsi %i, %i : index
  %16 = arith.minui %a, %b : i32
  %17 = arith.shli %v, %v : vector<[4]xi8>
  %18 = arith.shrsi %t, %t : tensor<?x2xi64>
  %19 = arith.shrui %i, %i : index
  %20 = arith.addi %a, %b overflow<nsw> : i32
  %21 = arith.subi %a, %b overflow<nuw> : i32
  %22 = arith.muli %a, %b overflow<nuw, nsw> {note} : i32
  %23 = arith.shli %a, %b overflow<none> : i32
  %24 = arith.divsi %a, %b exact : i32
  %25 = arith.divui %a, %b exact : i32
  %26 = arith.shrsi %a, %b exact : i32
  %27 = arith.shrui %a, %b exact : i32
  %sum:2 = arith.addui_extended %v, %v : vector<[4]xi8>, vector<[4]xi1>
  %signed:2 = arith.mulsi_extended %a, %b : i32
  %unsigned:2 = arith.mului_extended %i, %i : index
  %31 = arith.cmpi eq, %a, %b : i32
  %32 = arith.cmpi ne, %v, %v : vector<[4]xi8>
  %33 = arith.cmpi slt, %t, %t : tensor<?x2xi64>
  %34 = arith.cmpi sle, %i, %i : index
  %35 = arith.cmpi sgt, %a, %b : i32
  %36 = arith.cmpi sge, %v, %v : vector<[4]xi8>
  %37 = arith.cmpi ult, %t, %t : tensor<?x2xi64>
  %38 = arith.cmpi ule, %i, %i : index
  %39 = arith.cmpi ugt, %a, %b : i32
  %40 = arith.cmpi "uge", %v, %v : vector<[4]xi8>
  return
}

func.func @floats(%x: f32, %v: vector<2x4xf16>, %t: tensor<*xf64>) {
  %0 = arith.addf %x, %x : f32
  %1 = arith.subf %v, %v : vector<2x4xf16>
  %2 = arith.mulf %t, %t fastmath<fast> : tensor<*xf64>
  %3 = arith.divf %x, %x : f32
  %4 = arith.remf %v, %v fastmath<nnan,ninf> : vector<2x4xf16>
  %5 = arith.maximumf %t, %t : tensor<*xf64>
  %6 = arith.minimumf %x, %x : f32
  %7 = arith.maxnumf %v, %v fastmath<fast> : vector<2x4xf16>
  %8 = arith.minnumf %t, %t : tensor<*xf64>
  %9 = arith.negf %x fastmath<reassoc,nsz,arcp,contract,afn> : f32
  %10 = arith.cmpf false, %x, %x : f32
  %11 = arith.cmpf oeq, %v, %v : vector<2x4xf16>
  %12 = arith.cmpf ogt, %t, %t fastmath<fast> : tensor<*xf64>
  %13 = arith.cmpf oge, %x, %x : f32
  %14 = arith.cmpf olt, %v, %v fastmath<nnan,ninf> : vector<2x4xf16>
  %15 = arith.cmpf ole, %t, %t : tensor<*xf64>
  %16 = arith.cmpf one, %x, %x : f32
  %17 = arith.cmpf ord, %v, %v fastmath<fast> : vector<2x4xf16>
  %18 = arith.cmpf ueq, %t, %t : tensor<*xf64>
  %19 = arith.cmpf ugt, %x, %x fastmath<nnan,ninf> : f32
  %20 = arith.cmpf uge, %v, %v : vector<2x4xf16>
  %21 = arith.cmpf ult, %t, %t : tensor<*xf64>
  %22 = arith.cmpf ule, %x, %x fastmath<fast> : f32
  %23 = arith.cmpf une, %v, %v : vector<2x4xf16>
  %24 = arith.cmpf uno, %t, %t fastmath<nnan,ninf> : tensor<*xf64>
  %25 = arith.cmpf true, %x, %x : f32
  return
}

func.func @casts(%a: i32, %v: vector<4xi8>, %i: tensor<?xindex>, %m: memref<4xi32>, %x: f32, %small: f4E2M1FN, %scale: f8E8M0FNU) {
  %0 = arith.extsi %a : i32 to i64
  %1 = arith.extui %v : vector<4xi8> to vector<4xi9>
  %2 = arith.trunci %a : i32 to i1
  %3 = arith.trunci %a overflow<nsw> : i32 to i8
  %4 = arith.index_cast %a : i32 to index
  %5 = arith.index_castui %i : tensor<?xindex> to tensor<?xi16>
  %6 = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  %7 = arith.sitofp %a : i32 to f64
  %8 = arith.uitofp %v : vector<4xi8> to vector<4xbf16>
  %9 = arith.fptosi %x : f32 to i8
  %10 = arith.fptoui %x : f32 to i64
  %11 = arith.bitcast %x : f32 to i32
  %12 = arith.bitcast %m : memref<4xi32> to memref<4xf32>
  %13 = arith.extf %x : f32 to f64
  %14 = arith.extf %x fastmath<none> : f32 to f80
  %15 = arith.truncf %x : f32 to f16
  %16 = arith.truncf %x toward_zero fastmath<contract> : f32 to bf16
  %17 = arith.scaling_extf %small, %scale : f4E2M1FN, f8E8M0FNU to f32
  %18 = arith.scaling_truncf %x, %scale : f32, f8E8M0FNU to f4E2M1FN
  %19 = arith.scaling_truncf %x, %x upward fastmath<nnan> : f32, f32 to f8E5M2
  return
}

func.func @selects(%c: i1, %lanes: tensor<4xi1>, %t: tensor<4xf32>, %m: memref<?xf32>) {
  %0 = arith.select %c, %c, %c : i1
  %1 = arith.select %c, %t, %t {note} : tensor<4xf32>
  %2 = arith.select %lanes, %t, %t : tensor<4xi1>, tensor<4xf32>
  %3 = arith.select %c, %m, %m : memref<?xf32>
  return
}
