; Uses that come too early after the SLP vectorizer. Here they are in its input already, beside a
; pair of stores that give it something to do.
; REQUIRES: x86_64
; DEFINE: %{slp} = opt -load-pass-plugin=%plugin -mtriple=x86_64-linux-gnu -disable-verify -passes=slp-vectorizer
; RUN: %{slp} %s | opt -passes=verify -S | FileCheck %s

; A load may read something else at an earlier place.
; RUN: sed 's/%%first = mul i64 %%x, 3/%%first = load i64, ptr %%in/' %s \
; RUN:   | not %{slp} -disable-output 2>&1 | FileCheck %s -check-prefix=LOAD
; LOAD: made invalid code of early; compile with -fno-slp-vectorize

; CHECK:      [[FIRST:%.+]] = mul i64 %x, 3
; CHECK-NEXT: [[SECOND:%.+]] = add i64 [[FIRST]], 7
; CHECK-NEXT: switch
; CHECK:      phi i64 [ [[SECOND]], %entry ], [ [[SECOND]], %entry ], [ 0, %other ]
define i64 @early(ptr noalias %in, ptr noalias %out, i64 %x) {
entry:
  %in1 = getelementptr i64, ptr %in, i64 1
  %out1 = getelementptr i64, ptr %out, i64 1
  %a0 = load i64, ptr %in
  %a1 = load i64, ptr %in1
  %b0 = add i64 %a0, 3
  %b1 = add i64 %a1, 5
  store i64 %b0, ptr %out
  store i64 %b1, ptr %out1
  switch i64 %x, label %other [ i64 1, label %join
                                i64 2, label %join ]
other:
  br label %join
join:
  %result = phi i64 [ %second, %entry ], [ %second, %entry ], [ 0, %other ]
  %first = mul i64 %x, 3
  %second = add i64 %first, 7
  ret i64 %result
}
