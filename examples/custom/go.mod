module example.com/ursusd-custom

go 1.26.0

require github.com/apache/arrow-go/v18 v18.9.0
